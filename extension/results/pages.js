// The list of pages, and its export.

import { call, crawlPath, send } from "./api.js";
import { currentFilters, isFiltered, onFiltersChanged } from "./filters.js";
import { $, bar, counted, element, link, notify, number, percent, redraw, setText, shortUrl } from "./view.js";
import { showWhy } from "./why.js";

const LIMIT = 25;
const INDEXING_MS = 2000;
// A running crawl is always a few pages ahead of the index, and a notice would flicker.
const NOTABLE_BACKLOG = 50;

let crawl = null;
let offset = 0;
let round = 0;
let hasFailed = false;
let timer;

export const isWaitingForPages = () => hasFailed;

export function usePagesOf(name) {
  crawl = name;
  offset = 0;
}

export async function loadPages() {
  clearTimeout(timer);
  const own = ++round;
  const query = { ...currentFilters(), limit: LIMIT, offset };
  const answer = await call(crawlPath(crawl, "/pages"), { query }).catch((error) => ({ error }));
  if (own !== round) return;
  const { pages = [], total = 0, unindexed = 0, error } = answer;
  hasFailed = Boolean(error) && error.status !== 400;
  $("pages").ariaBusy = "false";
  if (total && !pages.length) {
    offset = 0;
    return loadPages();
  }
  redraw($("pages"), [pages, query.search], () => pages.map((page) => row(page, query.search)));
  const none = isFiltered() ? "No page matches." : "No pages yet.";
  notify("no-pages", error?.message ?? (pages.length ? "" : none));
  const waiting = `Building the search index: ${counted(unindexed, "page")} to go. More matches may follow.`;
  notify("indexing", unindexed >= NOTABLE_BACKLOG ? waiting : "");
  if (unindexed) timer = setTimeout(loadPages, INDEXING_MS);
  setText("total", isFiltered() ? `${number(total)} matching` : `${number(total)}, finds first`);
  setText("range", `${number(offset + 1)}–${number(offset + pages.length)} of ${number(total)}`);
  $("paging").hidden = total <= LIMIT;
  $("previous").disabled = offset === 0;
  $("next").disabled = offset + LIMIT >= total;
}

function standing(page) {
  if (page.vanished_at) return "Vanished";
  if (page.error) return "Failed";
  if (page.status >= 400) return `HTTP ${page.status}`;
  if (page.duplicate_of) return "Duplicate";
  if (page.is_find) return "Find";
  if (page.relevance === null) return "Not judged";
  return page.on_topic ? "Listing" : "Off topic";
}

/** The text in pieces, with the words of the search marked. */
function marked(text, search = "") {
  const words = search.match(/[\p{L}\p{M}\p{N}]{2,}/gu);
  if (!words) return [text];
  const pieces = text.split(new RegExp(`(?<![a-z])(${words.join("|")})`, "iu"));
  return pieces.map((piece, index) => (index % 2 ? element("mark", {}, piece) : piece));
}

function row(page, search) {
  const title = page.title || shortUrl(page.url);
  const why = element("button", { "aria-label": `Why: ${title}`, "data-key": `why ${page.url}` }, "Why?");
  why.addEventListener("click", () => showWhy(crawl, page, why.dataset.key));
  return element(
    "li",
    { class: page.is_find ? "find" : "other" },
    element(
      "div",
      { class: "page" },
      element("h3", {}, link(page.final_url, title, { "data-key": page.url })),
      element("p", { class: "url" }, shortUrl(page.final_url)),
      element("p", { class: "excerpt", dir: "auto" }, ...marked(page.excerpt || page.error || page.reason || "", search)),
    ),
    element(
      "p",
      { class: "tags" },
      page.category && element("span", { class: "pill", dir: "auto" }, page.category),
      element("span", { class: "pill standing" }, standing(page)),
    ),
    element("p", { class: "relevance", title: "Relevance to the topic" }, ...relevance(page)),
    why,
  );
}

function relevance(page) {
  if (page.relevance === null) return [];
  return [element("span", { class: "unseen" }, "Relevance "), percent(page.relevance), bar(page.relevance)];
}

async function turnTo(start) {
  offset = start;
  $("pages").ariaBusy = "true";
  await loadPages();
  setText("announcement", $("no-pages").textContent || `Showing ${$("range").textContent}.`);
}

async function download(button) {
  if (button.ariaBusy === "true") return;
  const { textContent: label, dataset: { export: format } } = button;
  const name = `${crawl}.${format}`;
  button.ariaBusy = "true";
  button.textContent = "Exporting…";
  notify("problem", "");
  try {
    // A plain link could not carry the token's header.
    const reply = await send(crawlPath(crawl, "/export"), { query: { ...currentFilters(), format } });
    const href = URL.createObjectURL(await reply.blob());
    element("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch (error) {
    notify("problem", `The export failed. ${error.message}`);
  }
  button.ariaBusy = "false";
  button.textContent = label;
}

onFiltersChanged(() => turnTo(0));
for (const [id, step] of [["previous", -LIMIT], ["next", LIMIT]]) {
  $(id).addEventListener("click", async () => {
    await turnTo(Math.max(offset + step, 0));
    $("pages-heading").focus();
  });
}
for (const button of document.querySelectorAll("[data-export]")) {
  button.addEventListener("click", () => download(button));
}
