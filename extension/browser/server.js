// The only code that talks to the server.

import { Failure } from "./failure.js";
import { knownPairings } from "./pairing.js";

// Under the 30 seconds after which Chromium stops a service worker that waits for a reply.
const TIMEOUT_MS = 25_000;

/** Posts JSON, and gives {body, headers}. Throws a Failure. */
export async function post(path, payload) {
  const failures = [];
  for (const pairing of await knownPairings()) {
    try {
      return await postTo(pairing, path, payload);
    } catch (error) {
      if (error.kind !== "offline" && error.kind !== "unpaired") throw error;
      failures.push(error.kind);
    }
  }
  const allOffline = failures.length > 0 && failures.every((kind) => kind === "offline");
  throw new Failure(allOffline ? "offline" : "unpaired");
}

async function postTo({ port, token }, path, payload) {
  // Some other program may have the port by now, and it must get neither the token nor the page.
  const health = await request(port, "/v1/health");
  if (health.body?.name !== "skimhound") throw new Failure("offline");

  const { status, body, headers } = await request(port, path, {
    method: "POST",
    headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
    body: JSON.stringify(payload),
  });
  if (status === 401) throw new Failure("unpaired");
  if (status === 413 || status === 422) throw new Failure("refused", body?.message);
  if (status !== 200 || !body) throw new Failure("failed", body?.message ?? `The server answered ${status}.`);
  return { body, headers };
}

async function request(port, path, options = {}) {
  try {
    const reply = await fetch(`http://127.0.0.1:${Number(port)}${path}`, {
      ...options,
      credentials: "omit",
      redirect: "error",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    return { status: reply.status, headers: reply.headers, body: await reply.json().catch(() => null) };
  } catch (error) {
    throw new Failure(error.name === "TimeoutError" ? "slow" : "offline");
  }
}
