// The permissions that are asked for only when a feature needs them.
//
// The browser's prompt may close the popup. So the popup leaves a wish here, and the background carries it out
// once the permissions are there.

import { readNote, writeNote } from "./settings.js";

const ALL_SITES = ["http://*/*", "https://*/*"];
const WISH_LIFE_MS = 120_000;

/** By the name of the action. */
export const NEEDS = {
  showBadges: { origins: ALL_SITES },
  crawlFromGroup: { origins: ALL_SITES },
  groupTabs: { origins: ALL_SITES, permissions: ["tabGroups"] },
};

/** The permission for one site alone. */
export function siteOf(url) {
  const { protocol, hostname } = new URL(url);
  return { origins: [`${protocol}//${hostname}/*`] };
}

export function leaveWish({ action, options }) {
  return writeNote("wish", { action, options, until: Date.now() + WISH_LIFE_MS });
}

export function dropWish() {
  return writeNote("wish", null);
}

/** The wish, if it is now allowed. Only one caller gets it. */
export function takeAllowedWish() {
  return navigator.locks.request("wish", async () => {
    const wish = await readNote("wish");
    if (!wish || wish.until < Date.now() || !(await chrome.permissions.contains(NEEDS[wish.action]))) return null;
    await dropWish();
    return wish;
  });
}
