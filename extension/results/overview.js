// A crawl's figures, categories and sites.

import { call, crawlPath } from "./api.js";
import { showCurve } from "./curve.js";
import { chosen, countOffered, offer, onFiltersChanged, toggle } from "./filters.js";
import { $, bar, counted, element, number, percent, redraw, setText } from "./view.js";

let shown = { categories: [], sites: [] };

export async function showOverview(crawl, overview) {
  const { pages, finds, failed, seed_finds: seeds, vanished_finds: vanished } = (shown = overview);
  setText("finds", number(finds));
  const notes = [
    seeds && `${number(seeds)} of them ${seeds === 1 ? "is a seed" : "are seeds"}`,
    vanished && `${number(vanished)} more vanished`,
  ];
  setText("not-counted", notes.filter(Boolean).join(", and ") || "not counting listings and copies");
  setText("page-count", number(pages));
  setText("budget-text", crawl.max_pages ? `of ${number(crawl.max_pages)}` : "");
  $("budget").value = crawl.max_pages ? pages / crawl.max_pages : 0;
  setText("rate", pages ? percent(finds / pages) : "–");
  setText("host-count", number(overview.hosts));
  setText("failed", failed ? `${counted(failed, "request")} failed` : "no request failed");
  offer("category", overview.categories);
  offer("language", overview.languages);
  offer("site", overview.sites);
  showCurve(overview.curve);
  showAllShares();
  // The overview has only the top sites.
  if (overview.hosts > countOffered("site")) {
    const { sites } = await call(crawlPath(crawl.name, "/sites"));
    if (shown === overview) offer("site", sites.toSorted((a, b) => a.name.localeCompare(b.name)));
  }
}

function showAllShares() {
  showShares($("categories"), "category", shown.categories);
  showShares($("sites"), "site", shown.sites);
}

function showShares(list, filter, shares) {
  const most = Math.max(...shares.map(({ pages }) => pages));
  redraw(list, [shares, chosen(filter)], () =>
    shares.length
      ? shares.map((share) => element("li", {}, shareButton(filter, share, most)))
      : [element("li", { class: "nothing" }, "None yet")],
  );
}

function shareButton(filter, { name, pages, finds }, most) {
  const button = element(
    "button",
    {
      "aria-label": `${name}: ${counted(finds, "find")} in ${counted(pages, "page")}`,
      "aria-pressed": chosen(filter) === name,
      "data-key": name,
      title: name,
    },
    element("span", { class: "name", dir: "auto" }, name),
    element("span", { class: "count" }, element("b", {}, number(finds)), ` / ${number(pages)}`),
    bar(finds / most, (pages - finds) / most),
  );
  button.addEventListener("click", () => toggle(filter, name));
  return button;
}

onFiltersChanged(showAllShares);
