// The list of crawls, and the heading of the chosen one.

import { addressOf } from "./address.js";
import { $, counted, element, moment, notify, redraw, setText, shortUrl } from "./view.js";

const STOP_REASONS = {
  finished: "Finished",
  exhausted: "Subject ran out",
  budget: "Budget spent",
  time: "Time up",
  interrupted: "Stopped",
  unavailable: "Sites unavailable",
  failed: "Failed",
  killed: "Cut short",
};

/** Also while this server is starting or ending a run of it. */
export const isAtWork = (crawl) => crawl.state === "running" || crawl.can_stop;
const stateOf = (crawl) => (isAtWork(crawl) ? "Running" : (STOP_REASONS[crawl.stop_reason] ?? "Stopped"));

export function showCrawls(crawls, chosen) {
  $("crawls-nav").hidden = !crawls.length;
  redraw($("crawls"), [crawls, chosen], () => crawls.map((crawl) => entry(crawl, crawl.name === chosen)));
}

export function showStores(stores) {
  notify("store", `Store: ${stores.join(" and ")}`);
}

const hostOf = (url) => shortUrl(url).split("/")[0];

function entry(crawl, isChosen) {
  return element(
    "li",
    {},
    element(
      "a",
      { href: addressOf({ crawl: crawl.name }), "aria-current": isChosen && "page", "data-key": crawl.name, title: `${crawl.label} (${crawl.name})` },
      element("strong", { dir: "auto" }, crawl.label),
      isAtWork(crawl) && element("span", { class: "dot", role: "img", "aria-label": "Running" }),
      element("small", {}, hostOf(crawl.seeds[0])),
      element("small", {}, `${counted(crawl.finds, "find")} in ${counted(crawl.pages, "page")}`),
    ),
  );
}

export function showCrawl(crawl, isStopping) {
  const isRunning = isAtWork(crawl);
  const [seed = "", ...others] = crawl.seeds;
  const seeds = shortUrl(seed) + (others.length ? ` and ${counted(others.length, "more seed")}` : "");
  document.title = `${crawl.label} · Skimhound`;
  setText("name", crawl.label);
  setText("crawl-name", crawl.name);
  setText("state", isStopping ? "Stopping…" : stateOf(crawl));
  setText("about", `From ${seeds}  ·  ${moment(crawl.updated_at)}`);
  $("state").classList.toggle("live", isRunning);
  $("stop").hidden = !crawl.can_stop || isStopping;
  const elsewhere = !crawl.can_stop && "It was started elsewhere. Stop it there, with Ctrl-C.";
  notify("elsewhere", (isRunning ? elsewhere : crawl.has_login && "It had a login, so go on with it in a terminal.") || "");
  $("open-go-on").hidden = $("refresh").hidden = isRunning || crawl.has_login;
  $("delete").hidden = isRunning;
}

export function confirmDeletion(crawl, onConfirmed) {
  setText("confirm-text", `The crawl ${crawl.name} and its ${counted(crawl.pages, "page")} will be gone for good.`);
  $("confirm-yes").onclick = () => {
    $("confirm").close();
    onConfirmed();
  };
  $("confirm").showModal();
}

$("confirm-no").addEventListener("click", () => $("confirm").close());
