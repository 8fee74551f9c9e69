// Calls to the server. The token travels only in a header.

// The token stays with the tab, since another program may have this port one day. Other tabs get a key for it,
// which is worth nothing once the server has ended.
let token = kept(() => sessionStorage.getItem("token"));
let key = null;

/** A browser may forbid storage. */
function kept(use) {
  try {
    return use();
  } catch {
    return null;
  }
}

function keepToken(value) {
  token = value;
  kept(() => sessionStorage.setItem("token", value));
}

export function acceptSecrets(given) {
  key = given.key ?? null;
  // A token has no spaces, so each was a plus sign.
  if (given.token !== undefined) keepToken(given.token.replaceAll(" ", "+"));
}

/** Gets the token if a key gives it. Says what is missing otherwise. */
export async function signIn() {
  const keys = [key, !token && kept(() => localStorage.getItem("key"))].filter(Boolean);
  for (const tried of keys) {
    const answer = await call("/v1/keys/trade", { method: "POST", body: { key: tried } }).catch((error) => {
      if (error.status !== 401 && error.status !== 400) throw error;
    });
    if (!answer) continue;
    keepToken(answer.token);
    break;
  }
  if (!token) return key ? "old-key" : "no-token";
  key = null;
  // Each time, as the server may have been restarted while this tab was hidden.
  const answer = await call("/v1/keys", { method: "POST", body: {} });
  kept(() => localStorage.setItem("key", answer.key));
  return null;
}

export const crawlPath = (name, rest = "") => `/v1/crawls/${encodeURIComponent(name)}${rest}`;

export class ApiError extends Error {
  /** The status is 0 if the server did not answer. */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export async function send(path, { method = "GET", query, body } = {}) {
  if (!/^[!-~]*$/.test(token ?? "")) throw new ApiError(401, "The token is wrong.");
  const reply = await fetch(query ? `${path}?${new URLSearchParams(query)}` : path, {
    method,
    headers: { ...(token && { Authorization: `Bearer ${token}` }), ...(body && { "Content-Type": "application/json" }) },
    body: body && JSON.stringify(body),
    // Under no-referrer a browser may send "Origin: null", which the server refuses.
    referrerPolicy: "same-origin",
  }).catch(() => {
    throw new ApiError(0, "The server does not answer.");
  });
  if (reply.ok) return reply;
  const refusal = await reply.json().catch(() => ({}));
  throw new ApiError(reply.status, refusal.message ?? `The server answered ${reply.status}.`);
}

export const call = async (path, options) => (await send(path, options)).json();
