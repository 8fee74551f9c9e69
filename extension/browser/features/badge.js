// The category of each tab on the toolbar button, for those who turn it on.

import { NEEDS } from "../permissions.js";
import { changeSettings, readSettings } from "../settings.js";
import { isAsleep, isWebUrl, mapTabs, readIfAwake, watchTab } from "../tabs.js";
import { categoryOf } from "./classify.js";

// A load brings several events in a row.
const SETTLE_MS = 150;
const RETRY_MS = 3000;
// A badge holds four letters. Categories that are not here go by their first four.
const SHORT_NAMES = {
  "Crime & Law": "Law",
  "Education & Jobs": "Edu",
  Entertainment: "Ent",
  "Finance & Business": "Biz",
  Hardware: "HW",
  Health: "Hlth",
  Industrial: "Ind",
  Literature: "Lit",
  Politics: "Pol",
  Religion: "Rel",
  "Science & Technology": "Sci",
  "Social Life": "Soc",
  Software: "SW",
  "Software Development": "Dev",
  "Sports & Fitness": "Sprt",
  Transportation: "Trns",
  Travel: "Trvl",
};

const timers = new Map();
/** By tab: a digest of what was last sent, with its category, so that a mere animation sends nothing. */
const known = new Map();

export async function showBadges() {
  await changeSettings({ badge: true });
  const tabs = await chrome.tabs.query({});
  await mapTabs(tabs.toSorted((a, b) => b.active - a.active), (tab) => updateBadge(tab.id));
}

export async function hideBadges() {
  await changeSettings({ badge: false });
  await mapTabs(await chrome.tabs.query({}), (tab) => setBadge(tab.id, null));
}

/** Only the tabs in front: the others get their turn when they are shown. */
export async function refreshBadges() {
  known.clear();
  await mapTabs(await chrome.tabs.query({ active: true }), (tab) => updateBadge(tab.id));
}

export function watchTabs() {
  chrome.tabs.onActivated.addListener(({ tabId }) => {
    known.delete(tabId); // The lessons may have changed.
    updateSoon(tabId, 0);
  });
  // Not only when a load is complete, which one with a dead image never is.
  chrome.tabs.onUpdated.addListener((tabId, { status, url, title }) => (status || url || title) && updateSoon(tabId));
  chrome.tabs.onRemoved.addListener((tabId) => known.delete(tabId));
  chrome.permissions.onRemoved.addListener(async () => {
    if (!(await chrome.permissions.contains(NEEDS.showBadges))) await hideBadges();
  });
}

/** An update that is due already is not put off, so a page that keeps changing still gets its turn. */
export function updateSoon(tabId, delay = SETTLE_MS) {
  if (timers.has(tabId)) return;
  const update = () => navigator.locks.request(`badge:${tabId}`, () => (timers.delete(tabId), updateBadge(tabId)));
  timers.set(tabId, setTimeout(update, delay));
}

async function updateBadge(tabId) {
  if (!(await readSettings()).badge) return;
  try {
    const tab = await chrome.tabs.get(tabId);
    const category = isWebUrl(tab.url) ? await currentCategory(tab) : null;
    const [{ url }, { badge }] = await Promise.all([chrome.tabs.get(tabId), readSettings()]);
    if (badge && url === tab.url) await setBadge(tabId, category);
  } catch {
    await setBadge(tabId, null); // The popup says what is wrong.
    // The tab keeps the time, as the browser may stop this script before the server is back.
    if (!isAsleep(await chrome.tabs.get(tabId).catch(() => ({ discarded: true })))) watchTab(tabId, RETRY_MS);
  }
}

async function currentCategory(tab) {
  if (!isAsleep(tab)) watchTab(tab.id);
  const page = await readIfAwake(tab);
  const bytes = new TextEncoder().encode(JSON.stringify([page, tab.title]));
  const digest = String(new Uint32Array(await crypto.subtle.digest("SHA-256", bytes)));
  if (known.get(tab.id)?.digest === digest) return known.get(tab.id).category;
  const category = await categoryOf(tab, page);
  known.set(tab.id, { digest, category });
  return category;
}

function setBadge(tabId, category) {
  const name = category ?? "";
  const text = Object.hasOwn(SHORT_NAMES, name) ? SHORT_NAMES[name] : [...name].slice(0, 4).join("").trim();
  const title = category ? `Skimhound: ${category}` : chrome.runtime.getManifest().action.default_title;
  // The tab may have closed.
  return Promise.allSettled([
    chrome.action.setBadgeBackgroundColor({ tabId, color: "#4a2008" }),
    chrome.action.setBadgeTextColor({ tabId, color: "#ffffff" }),
    chrome.action.setTitle({ tabId, title }),
    chrome.action.setBadgeText({ tabId, text }),
  ]);
}
