// Calls to the server. The token travels only in a header.

let token = kept((storage) => storage.getItem("token"));

/** The tab's own storage lets a reload work. A browser may forbid it. */
function kept(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null;
  }
}

/** Takes the token out of the address bar, and gives the name of the crawl that the address asks for. */
export function readAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  if (fields.has("token")) {
    // A token has no spaces, so each was a plus sign.
    token = fields.get("token").replaceAll(" ", "+");
    kept((storage) => storage.setItem("token", token));
    writeAddress(fields.get("crawl"));
  }
  return fields.get("crawl");
}

export const addressOf = (crawl) => `#${new URLSearchParams({ crawl })}`;
export const writeAddress = (crawl) => history.replaceState(null, "", crawl ? addressOf(crawl) : "./");
export const hasToken = () => Boolean(token);
export const crawlPath = (name, rest = "") => `/v1/crawls/${encodeURIComponent(name)}${rest}`;

export class ApiError extends Error {
  /** The status is 0 if the server did not answer. */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export async function send(path, { method = "GET", query, body } = {}) {
  if (!/^[!-~]+$/.test(token)) throw new ApiError(401, "The token is wrong.");
  const reply = await fetch(query ? `${path}?${new URLSearchParams(query)}` : path, {
    method,
    headers: { Authorization: `Bearer ${token}`, ...(body && { "Content-Type": "application/json" }) },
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
