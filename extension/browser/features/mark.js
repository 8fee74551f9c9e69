// Marks on a page that a crawl has seen. Only the page's address is sent.

import { call } from "../server.js";
import { isWebUrl } from "../tabs.js";

/** The crawls that have a page at this address, latest first, each as {crawl, label, url, mark}. Null if that is not known. */
export async function sightingsOf({ url }) {
  if (!isWebUrl(url)) return null;
  return call("GET", `/v1/marks?${new URLSearchParams({ url })}`).then(({ body }) => body.pages, () => null);
}

/** A `mark` of null clears it. Gives what changed. */
export async function markPage({ crawl, url, mark }) {
  return (await call("POST", `/v1/crawls/${encodeURIComponent(crawl)}/marks`, { [mark ?? "clear"]: [url] })).body;
}
