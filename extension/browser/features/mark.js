// Marks on a page that a crawl has seen. Only the page's address is sent.

import { call } from "../server.js";

/** The crawls that have a page at this address, latest first, each as {crawl, url, mark}. */
export async function sightingsOf(url) {
  return (await call("GET", `/v1/marks?${new URLSearchParams({ url })}`)).body.pages;
}

/** A `mark` of null clears it. Gives what changed. */
export async function markPage({ crawl, url, mark }) {
  return (await call("POST", `/v1/crawls/${encodeURIComponent(crawl)}/marks`, { [mark ?? "clear"]: [url] })).body;
}
