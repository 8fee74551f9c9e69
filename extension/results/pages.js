// The list of pages, and its export.

import { writeAddress } from "./address.js";
import { call, crawlPath, send } from "./api.js";
import { showText } from "./drawer.js";
import { currentFilters, filterFields, isFiltered, onFiltersChanged, setFilters } from "./filters.js";
import { deedOf, effectOf, onPress, setMark } from "./marks.js";
import { $, bar, counted, element, languageName, link, notify, number, redraw, relevancePercent, setText, shortUrl } from "./view.js";
import { showWhy } from "./why.js";

const LIMIT = 25;
const INDEXING_MS = 500;
// A running crawl is always a few pages ahead of the index, and a notice would flicker.
const NOTABLE_BACKLOG = 50;
const EFFECT_MS = 8000;

/** The URLs whose marks are on their way. */
const pending = new Set();
let crawl = null;
/** Those that the crawl keeps to. Empty allows all. */
let languages = [];
let offset = 0;
let round = 0;
let hasFailed = false;
let onFailure;
let timer;
let effectTimer;
/** The page that was marked last, as {page, place}. It keeps its place, so that it can be pressed again. */
let held = null;

export const isWaitingForPages = () => hasFailed;

export function onPagesFailed(listener) {
  onFailure = listener;
}

/** With the filters and the page that the address has. */
export function usePagesOf(name, { page, ...filters }) {
  crawl = name;
  offset = /^[1-9]\d{0,6}$/.test(page) ? (page - 1) * LIMIT : 0;
  setFilters(filters);
  release();
}

export function useLanguages(codes) {
  languages = codes;
}

export function release() {
  held = null;
  setText("effect", "");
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
    writeAddress(whereabouts());
    return loadPages();
  }
  const listed = error ? [] : withHeld(pages);
  redraw($("pages"), [crawl, languages, listed, query.search], () => listed.map((page, place) => row(page, place, query.search)));
  const none = unindexed ? "Searching…" : isFiltered() ? "No page matches." : "No pages yet.";
  notify("no-pages", error?.message ?? (listed.length ? "" : none));
  const waiting = `Building the search index: ${counted(unindexed, "page")} to go. More matches may follow.`;
  notify("indexing", unindexed >= NOTABLE_BACKLOG ? waiting : "");
  if (unindexed) timer = setTimeout(loadPages, INDEXING_MS);
  const count = isFiltered() ? `${number(total)} matching${unindexed ? " so far" : ""}` : `${number(total)}, finds first`;
  setText("total", error || (unindexed && !total) ? "" : count);
  setText("range", `${number(offset + 1)}–${number(offset + pages.length)} of ${number(total)}`);
  $("paging").hidden = total <= LIMIT;
  $("previous").disabled = offset === 0;
  $("next").disabled = offset + LIMIT >= total;
}

const whereabouts = () => ({ crawl, ...filterFields(), page: offset && offset / LIMIT + 1 });

function withHeld(pages) {
  if (!held) return pages;
  const isHeld = ({ url }) => url === held.page.url;
  return pages.filter((page) => !isHeld(page)).toSpliced(held.place, 0, pages.find(isHeld) ?? held.page);
}

function standing(page) {
  if (page.vanished_at) return "Vanished";
  if (page.error) return "Failed";
  if (page.status >= 400) return `HTTP ${page.status}`;
  if (page.is_find) return "Find";
  if (page.duplicate_of) return "Duplicate";
  if (page.mark === "unwanted") return "Off topic";
  if (page.relevance === null) return "Not judged";
  if (languages.length && page.language && !languages.includes(page.language)) return "Other language";
  return page.on_topic ? "Listing" : "Off topic";
}

/** The text in pieces, with the words of the search marked. */
function marked(text, search = "") {
  const words = search.match(/[\p{L}\p{M}\p{N}]{2,}/gu);
  if (!words) return [text];
  const pieces = text.split(new RegExp(`(?<![a-z])(${words.join("|")})`, "iu"));
  return pieces.map((piece, index) => (index % 2 ? element("mark", {}, piece) : piece));
}

function row(page, place, search) {
  const title = page.title || shortUrl(page.url);
  const opener = (name, label, show) => {
    const button = element("button", { "aria-label": `${name}: ${title}`, "data-key": `${name} ${page.url}` }, label);
    button.addEventListener("click", () => show(crawl, page, button.dataset.key));
    return button;
  };
  const ofRead = page.model === null ? [] : [...markButtons(page, place, title), opener("Text", "Text", showText)];
  return element(
    "li",
    { class: page.is_find && !page.vanished_at ? "find" : "other" },
    element(
      "div",
      { class: "page" },
      element("h3", {}, link(page.final_url, title, { "data-key": page.url })),
      element("p", { class: "url" }, shortUrl(page.final_url)),
      element("p", { class: "excerpt", dir: "auto" }, ...marked(page.excerpt || page.error || page.reason || "", search)),
    ),
    element(
      "div",
      {},
      element(
        "p",
        { class: "tags" },
        page.category && element("span", { class: "pill", dir: "auto" }, page.category),
        element("span", { class: "pill standing" }, standing(page)),
      ),
      element(
        "p",
        { class: "traits" },
        page.kind && element("span", { class: "kind", title: "Kind of page" }, page.kind),
        page.language && element("span", { class: "language", title: "Language" }, languageName(page.language)),
      ),
    ),
    element("p", { class: "relevance", title: "Relevance to the topic" }, ...relevance(page)),
    element("div", { class: "actions" }, ...ofRead, opener("Why", "Why?", showWhy)),
  );
}

function markButtons(page, place, title) {
  return ["Wanted", "Unwanted"].map((label) => {
    const mark = label.toLowerCase();
    const names = { class: mark, "aria-label": `${label}: ${title}`, "data-key": `${mark} ${page.url}` };
    const button = element("button", { ...names, "aria-pressed": page.mark === mark }, label);
    onPress(button, () => pending.has(page.url) || give(page.mark === mark ? null : mark, page, place, button));
    return button;
  });
}

async function give(mark, page, place, button) {
  pending.add(page.url);
  button.ariaBusy = true;
  notify("problem", "");
  setText("effect", "");
  const own = (held = { page, place });
  try {
    const change = await setMark(crawl, page.url, mark);
    setText("effect", `${deedOf(mark)}. ${effectOf(change)}`);
    clearTimeout(effectTimer);
    effectTimer = setTimeout(setText, EFFECT_MS, "effect", "");
    // The list may no longer have the page, so it is asked for by itself.
    const { pages } = await call("/v1/marks", { query: { url: page.url } });
    own.page = { ...page, ...pages.find((found) => found.crawl === page.crawl) };
    await loadPages();
  } catch (error) {
    notify("problem", `The page was not marked. ${error.message}`);
    onFailure();
  }
  pending.delete(page.url);
  button.ariaBusy = false;
}

function relevance(page) {
  if (page.relevance === null) return [];
  return [element("span", { class: "unseen" }, "Relevance "), relevancePercent(page.relevance), bar(page.relevance)];
}

async function turnTo(start, run = null) {
  offset = start;
  release();
  notify("problem", "");
  writeAddress(whereabouts(), { isStep: true, run });
  $("pages").ariaBusy = "true";
  await loadPages();
  if (hasFailed) onFailure();
  setText("announcement", $("no-pages").textContent || `Showing ${$("range").textContent}.`);
}

async function download(button) {
  if (button.ariaBusy === "true") return;
  const { textContent: label, dataset: { export: format } } = button;
  const name = `${crawl}.${format === "markdown" ? "zip" : format}`;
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
    onFailure();
  }
  button.ariaBusy = "false";
  button.textContent = label;
}

onFiltersChanged((run) => turnTo(0, run));
for (const [id, step] of [["previous", -LIMIT], ["next", LIMIT]]) {
  $(id).addEventListener("click", async () => {
    await turnTo(Math.max(offset + step, 0));
    $("pages-heading").focus();
  });
}
for (const button of document.querySelectorAll("[data-export]")) {
  button.addEventListener("click", () => download(button));
}
