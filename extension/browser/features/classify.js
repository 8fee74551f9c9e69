// Verdicts on tabs.

import { call, find } from "../server.js";
import { readIfAwake, readTab, watchTab } from "../tabs.js";
import { sightingsOf } from "./mark.js";

/**
 * The verdict on what a tab shows now. With `probe`, the server may fetch a few of a thin page's links.
 * `lesson` is "same" or "similar" if a lesson decided it.
 */
export async function classifyTab({ tabId, probe = false }) {
  watchTab(tabId);
  const page = await readTab(tabId);
  const [{ body, headers }, seen] = await Promise.all([call("POST", "/v1/classify", { ...page, probe }), sightingsOf(page)]);
  return { verdict: body, couldProbe: headers.has("Skimhound-Could-Probe"), lesson: headers.get("Skimhound-Lesson"), seen };
}

/** A web tab's category, or null. A tab that sleeps or cannot be read goes by a stored verdict or its title. */
export async function categoryOf(tab, page = null) {
  const { url, html, ...more } = page ?? (await readIfAwake(tab));
  try {
    const stored = html ? null : await storedVerdict(url);
    if (stored?.category) return stored.category;
    return (await call("POST", "/v1/classify", { url, html: html ?? titlePage(tab.title), ...more })).body.category;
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
