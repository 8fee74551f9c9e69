// Reading tabs, for every feature.

import { capturePage } from "./capture-page.js";
import { Failure } from "./failure.js";
import { loadPdf } from "./load-pdf.js";
import { siteOf } from "./permissions.js";
import { watchPage } from "./watch-page.js";

const HTML_TYPES = ["text/html", "application/xhtml+xml"];
// A tab that is frozen or shows a dialog never answers.
const PATIENCE_MS = 10_000;
const TABS_AT_ONCE = 4;
// Browsers close their add-on stores and their makers' own sites to extensions.
const CLOSED_SITES = /(^|\.)(mozilla\.(org|net|com)|firefox\.com|chrome(webstore)?\.google\.com|microsoftedge\.microsoft\.com)$/;

export const NO_GROUP = -1;
export const isWebUrl = (url) => /^https?:\/\//i.test(url ?? "");
export const isAsleep = (tab) => Boolean(tab.discarded || tab.frozen || tab.status === "unloaded");

/** The function's result, "busy", or the error with which the browser refused. */
function runIn(tabId, func, args = [], patience = PATIENCE_MS) {
  return Promise.race([
    chrome.scripting
      .executeScript({ target: { tabId }, func, args, injectImmediately: true })
      .then(([frame]) => frame?.result, (error) => error),
    new Promise((resolve) => setTimeout(resolve, patience, "busy")),
  ]);
}

/** Call it before the tab is read, so that no change falls between. It is not waited for, as scripts run in order. */
export function watchTab(tabId, latestMs = 0) {
  runIn(tabId, watchPage, [latestMs]);
}

/**
 * What a tab shows now, as the server takes it: {url, html, is_view}, or {url, pdf}. Throws a Failure.
 * A PDF may have to be loaded again, so it is read only `onClick`.
 */
export async function readTab(tabId, { onClick = true } = {}) {
  const captured = await runIn(tabId, capturePage);
  if (captured === "busy") throw new Failure("busy");
  if (!captured?.url) return readUnscriptable(await chrome.tabs.get(tabId), captured?.message ?? "", onClick);
  const { url, html, isView, contentType } = captured;
  if (HTML_TYPES.includes(contentType)) return { url, html, is_view: isView };
  if (contentType !== "application/pdf" || !onClick) throw new Failure("notHtml");
  if (!isWebUrl(url)) throw new Failure("pdfOnDisk");
  return withPdf(url, await runIn(tabId, loadPdf, [url], 3 * PATIENCE_MS));
}

async function readUnscriptable(tab, refusal, onClick) {
  const { url = "", status, favIconUrl = "" } = tab;
  // Firefox lets no script into its PDF viewer.
  if (favIconUrl.startsWith("chrome://") ? favIconUrl.endsWith("/pdf.svg") : /^file:[^?#]*\.pdf($|[?#])/i.test(url)) {
    if (!onClick) throw new Failure("notHtml");
    if (!isWebUrl(url)) throw new Failure("pdfOnDisk");
    if (!chrome.runtime.getManifest().content_security_policy.extension_pages.includes("https:")) throw new Failure("pdfOtherCopy");
    if (!(await chrome.permissions.contains(siteOf(url)))) throw new Failure("pdf");
    return withPdf(bareUrl(url), await loadPdf(bareUrl(url)));
  }
  if (status === "loading") throw new Failure("loading");
  const isDown = refusal.includes("error page") || (isWebUrl(url) && !CLOSED_SITES.test(new URL(url).hostname));
  throw new Failure(isDown ? "down" : "unreadable");
}

function withPdf(url, loaded) {
  if (!loaded?.pdf) throw new Failure(loaded?.failure ?? "pdfGone");
  return { url, pdf: loaded.pdf };
}

function bareUrl(address) {
  const url = new URL(address);
  url.hash = url.username = url.password = "";
  return url.href;
}

/** As `readTab`, but a tab that sleeps, cannot be read or shows a PDF gives only its {url}. */
export async function readIfAwake(tab) {
  const page = isAsleep(tab) ? null : await readTab(tab.id, { onClick: false }).catch(() => null);
  return page ?? { url: bareUrl(tab.url) };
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
