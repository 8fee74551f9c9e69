import { capturePage } from "./capture-page.js";
import { Failure } from "./failure.js";
import { post } from "./server.js";

const HTML_TYPES = ["text/html", "application/xhtml+xml"];

/** The verdict on what a tab shows now. With `probe`, the server may fetch a few of a thin page's links. */
export async function classifyTab({ tabId, probe = false }) {
  const { url, html, contentType } = await readTab(tabId);
  if (contentType === "application/pdf") throw new Failure("pdf");
  if (!HTML_TYPES.includes(contentType)) throw new Failure("notHtml");
  const { body, headers } = await post("/v1/classify", { url, html, probe });
  return { verdict: body, couldProbe: headers.has("Skimhound-Could-Probe") };
}

async function readTab(tabId) {
  const captured = await chrome.scripting
    .executeScript({ target: { tabId }, func: capturePage, injectImmediately: true })
    .then(([frame]) => frame?.result, () => null);
  if (captured) return captured;
  // Firefox lets no script into its PDF viewer.
  const { url = "" } = await chrome.tabs.get(tabId);
  throw new Failure(/^[^?#]*\.pdf($|[?#])/i.test(url) ? "pdf" : "unreadable");
}
