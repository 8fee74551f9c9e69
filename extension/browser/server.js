// The only code that talks to the server.

import { Failure } from "./failure.js";
import { readSettings } from "./settings.js";

// Under the 30 seconds after which Chromium stops a service worker that waits for a reply.
const TIMEOUT_MS = 25_000;
const FAILURE_KINDS = { 401: "unpaired", 404: "missing", 413: "refused", 422: "refused" };

export const originOf = (port) => `http://127.0.0.1:${Number(port)}`;

/** Gives {body, headers, pairing}, from the first pairing that works. Throws a Failure. */
export async function call(method, path, payload) {
  const failures = [];
  for (const pairing of await knownPairings()) {
    try {
      return { ...(await callAt(pairing, method, path, payload)), pairing };
    } catch (error) {
      if (error.kind !== "offline" && error.kind !== "unpaired") throw error;
      failures.push(error.kind);
    }
  }
  const allOffline = failures.length > 0 && failures.every((kind) => kind === "offline");
  throw new Failure(allOffline ? "offline" : "unpaired");
}

/** The body at a path, or null if the server has nothing there. */
export async function find(path) {
  try {
    return (await call("GET", path)).body;
  } catch (error) {
    if (error.kind === "missing") return null;
    throw error;
  }
}

export async function callAt({ port, token }, method, path, payload) {
  // Some other program may have the port by now, and it must get neither the token nor the page.
  const health = await request(port, "/v1/health");
  if (health.body?.name !== "skimhound") throw new Failure("offline");

  const { ok, status, body, headers } = await request(port, path, {
    method,
    headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
    body: payload && JSON.stringify(payload),
  });
  if (!ok) throw new Failure(FAILURE_KINDS[status] ?? "failed", body?.message ?? `The server answered ${status}.`);
  return { body, headers };
}

/** Each is {port, token}: the one that `skimhound serve` wrote into this folder, then one made by code. */
export async function knownPairings() {
  const [written, { pairing }] = await Promise.all([pairingInFolder(), readSettings()]);
  return [written, pairing].filter(Boolean);
}

async function pairingInFolder() {
  try {
    const reply = await fetch(chrome.runtime.getURL("pairing.json"), { cache: "no-store" });
    return await reply.json();
  } catch {
    return null; // This copy did not come from `skimhound serve`.
  }
}

async function request(port, path, options = {}) {
  try {
    const reply = await fetch(originOf(port) + path, {
      ...options,
      credentials: "omit",
      redirect: "error",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const { ok, status, headers } = reply;
    return { ok, status, headers, body: await reply.json().catch(() => null) };
  } catch (error) {
    throw new Failure(error.name === "TimeoutError" ? "slow" : "offline");
  }
}
