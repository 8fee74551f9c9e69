// The category of each tab on the toolbar button, for those who turn it on.

import { NEEDS } from "../permissions.js";
import { changeSettings, readSettings } from "../settings.js";
import { isWebUrl, mapTabs } from "../tabs.js";
import { categoryOf } from "./classify.js";

// A single-page app changes its address first, and draws afterwards.
const SETTLE_MS = 600;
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
  await mapTabs(await chrome.tabs.query({ active: true }), (tab) => updateBadge(tab.id));
}

export function watchTabs() {
  chrome.tabs.onActivated.addListener(({ tabId }) => updateSoon(tabId, 0));
  chrome.tabs.onUpdated.addListener((tabId, { status, url }, tab) => {
    if (tab.status === "complete" && (status || url)) updateSoon(tabId, SETTLE_MS);
  });
  chrome.permissions.onRemoved.addListener(async () => {
    if (!(await chrome.permissions.contains(NEEDS.showBadges))) await hideBadges();
  });
}

function updateSoon(tabId, delay) {
  clearTimeout(timers.get(tabId));
  const update = () => {
    timers.delete(tabId);
    updateBadge(tabId);
  };
  timers.set(tabId, setTimeout(update, delay));
}

async function updateBadge(tabId) {
  if (!(await readSettings()).badge) return;
  try {
    const tab = await chrome.tabs.get(tabId);
    const category = isWebUrl(tab.url) ? await categoryOf(tab) : null;
    const [{ url }, { badge }] = await Promise.all([chrome.tabs.get(tabId), readSettings()]);
    if (badge && url === tab.url) await setBadge(tabId, category);
  } catch {
    await setBadge(tabId, null); // The popup says what is wrong.
  }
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
