// Reading tabs, for every feature.

import { capturePage } from "./capture-page.js";
import { Failure } from "./failure.js";

const HTML_TYPES = ["text/html", "application/xhtml+xml"];
// A tab that is frozen or shows a dialog never answers.
const PATIENCE_MS = 10_000;
const TABS_AT_ONCE = 4;

export const NO_GROUP = -1;
export const isWebUrl = (url) => /^https?:\/\//i.test(url ?? "");
export const isAsleep = (tab) => Boolean(tab.discarded || tab.frozen || tab.status === "unloaded");

/** What a tab shows now, as {url, html}. Throws a Failure. */
export async function readTab(tabId) {
  const captured = await Promise.race([
    chrome.scripting
      .executeScript({ target: { tabId }, func: capturePage, injectImmediately: true })
      .then(([frame]) => frame?.result, () => null),
    new Promise((resolve) => setTimeout(resolve, PATIENCE_MS, "busy")),
  ]);
  if (captured === "busy") throw new Failure("busy");
  if (!captured) {
    // Firefox lets no script into its PDF viewer.
    const { url = "" } = await chrome.tabs.get(tabId);
    throw new Failure(/^[^?#]*\.pdf($|[?#])/i.test(url) ? "pdf" : "unreadable");
  }
  const { url, html, contentType } = captured;
  if (contentType === "application/pdf") throw new Failure("pdf");
  if (!HTML_TYPES.includes(contentType)) throw new Failure("notHtml");
  return { url, html };
}

/** As `readTab`, but a tab that sleeps or cannot be read gives only its {url}. */
export async function readIfAwake(tab) {
  const url = new URL(tab.url);
  url.hash = url.username = url.password = "";
  const page = isAsleep(tab) ? null : await readTab(tab.id).catch(() => null);
  return page ?? { url: url.href };
}

/** Maps over tabs a few at a time, keeping their order. */
export async function mapTabs(tabs, work) {
  const results = [];
  const queue = tabs.entries();
  const worker = async () => {
    for (const [index, tab] of queue) results[index] = await work(tab);
  };
  await Promise.all(Array.from({ length: TABS_AT_ONCE }, worker));
  return results;
}
