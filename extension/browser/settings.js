// What the extension keeps. Settings last, and carry a version; notes go when the browser closes.

const DEFAULTS = { version: 1, pairing: null, badge: false, maxPages: 100, scope: "site", crawl: null, earlierCrawls: [] };

export async function readSettings() {
  const { settings } = await chrome.storage.local.get("settings");
  return { ...DEFAULTS, ...settings };
}

/** Keeps the keys and the version that a later release may have written. */
export function changeSettings(changes) {
  return navigator.locks.request("settings", async () => {
    await chrome.storage.local.set({ settings: { ...(await readSettings()), ...changes } });
  });
}

export async function readNote(name) {
  return (await chrome.storage.session.get(name))[name] ?? null;
}

export function writeNote(name, value) {
  return chrome.storage.session.set({ [name]: value });
}

/** Calls `show` with a note now, and whenever it changes. */
export async function watchNote(name, show) {
  chrome.storage.session.onChanged.addListener((changes) => name in changes && show(changes[name].newValue ?? null));
  show(await readNote(name));
}
