// Starts a crawl for pages like a tab or its group. The server runs it, and the settings keep its name:
// the latest in `crawl`, and in `earlierCrawls` those that were still running when another was started.
//
// The note `crawlStart` tells the popup how the start went: {state, failure}.

import { Failure, described } from "../failure.js";
import { call, find, originOf } from "../server.js";
import { changeSettings, readSettings, writeNote } from "../settings.js";
import { isWebUrl, mapTabs, readIfAwake, readTab } from "../tabs.js";

// The server's limits. Pages that do not fit in the body go as addresses alone.
const MAX_SEEDS = 100;
const MAX_CONTENT_BYTES = 20_000_000;

export const isLive = ({ state }) => ["starting", "running", "stopping"].includes(state);
const pathOf = (name) => `/v1/crawls/${encodeURIComponent(name)}`;

export function crawlFromTab({ tabId, ...choices }) {
  return start(choices, async () => [await readTab(tabId)]);
}

export function crawlFromGroup({ groupId, ...choices }) {
  return start(choices, async () => {
    const members = (await chrome.tabs.query({})).filter((tab) => tab.groupId === groupId && isWebUrl(tab.url));
    return mapTabs(members.slice(0, MAX_SEEDS), readIfAwake);
  });
}

async function start({ maxPages, scope, about }, readPages) {
  await writeNote("crawlStart", { state: "working" });
  try {
    const pages = withinLimit((await readPages()).filter(({ url }) => isWebUrl(url)));
    if (pages.length === 0) throw new Failure("failed", "A crawl can start only from an http or https page.");
    const { body } = await call("POST", "/v1/crawls", { pages, max_pages: maxPages, scope, about });
    const earlierCrawls = (await crawlProgress().catch(() => [])).filter(isLive).map(({ name }) => name);
    await changeSettings({ crawl: body.name, earlierCrawls, maxPages, scope });
    await writeNote("crawlStart", null);
  } catch (error) {
    await writeNote("crawlStart", { state: "failed", failure: described(error) });
  }
}

function withinLimit(pages) {
  let room = MAX_CONTENT_BYTES;
  return pages.map((page) => {
    const bytes = new Blob([JSON.stringify(page)]).size;
    if (bytes > room) return { url: page.url };
    room -= bytes;
    return page;
  });
}

/** How the crawls from this browser stand, latest first. */
export async function crawlProgress() {
  const { crawl, earlierCrawls } = await readSettings();
  const found = await Promise.all([crawl, ...earlierCrawls].filter(Boolean).map((name) => find(pathOf(name))));
  return found.filter(Boolean);
}

export async function hideCrawl({ name }) {
  const { crawl, earlierCrawls } = await readSettings();
  const [latest = null, ...earlier] = [crawl, ...earlierCrawls].filter((other) => other && other !== name);
  await changeSettings({ crawl: latest, earlierCrawls: earlier });
}

export async function stopCrawl({ name }) {
  await call("POST", `${pathOf(name)}/stop`, {});
}

export async function openResults({ name } = {}) {
  // Not the token, as the browser's history keeps the address.
  const { body, pairing } = await call("POST", "/v1/keys", { once: true });
  const fragment = new URLSearchParams({ key: body.key, ...(name && { crawl: name }) });
  await chrome.tabs.create({ url: `${originOf(pairing.port)}/results/#${fragment}` });
}
