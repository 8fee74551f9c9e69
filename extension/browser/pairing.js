// Where the server is, and its token: {port, token}.

/** Those to try, in order: the one that `skimhound serve` wrote into this folder, then one typed by hand. */
export async function knownPairings() {
  const [written, { pairing: typed }] = await Promise.all([fromFolder(), chrome.storage.local.get("pairing")]);
  return [written, typed].filter(Boolean);
}

export function savePairing(pairing) {
  return chrome.storage.local.set({ pairing });
}

async function fromFolder() {
  try {
    const reply = await fetch(chrome.runtime.getURL("pairing.json"), { cache: "no-store" });
    return await reply.json();
  } catch {
    return null; // This copy did not come from `skimhound serve`.
  }
}
