// Verdicts on tabs.

import { call, find } from "../server.js";
import { isWebUrl, readIfAwake, readTab } from "../tabs.js";
import { sightingsOf } from "./mark.js";

/**
 * The verdict on what a tab shows now. With `probe`, the server may fetch a few of a thin page's links.
 * `seen` lists the crawls that have seen the page, and is null if that is not known.
 */
export async function classifyTab({ tabId, probe = false }) {
  const page = await readTab(tabId);
  const [{ body, headers }, seen] = await Promise.all([
    call("POST", "/v1/classify", { ...page, probe }),
    isWebUrl(page.url) ? sightingsOf(page.url).catch(() => null) : null,
  ]);
  return { verdict: body, couldProbe: headers.has("Skimhound-Could-Probe"), seen };
}

/** A web tab's category, or null. A tab that sleeps or cannot be read goes by a stored verdict or its title. */
export async function categoryOf(tab) {
  const { url, html } = await readIfAwake(tab);
  try {
    const stored = html ? null : await storedVerdict(url);
    if (stored?.category) return stored.category;
    return (await call("POST", "/v1/classify", { url, html: html ?? titlePage(tab.title) })).body.category;
  } catch (error) {
    if (error.kind === "refused") return null;
    throw error;
  }
}

function storedVerdict(url) {
  return find(`/v1/lookup?${new URLSearchParams({ url })}`);
}

function titlePage(title = "") {
  const text = title.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  return `<!doctype html><title>${text}</title><h1>${text}</h1>`;
}
