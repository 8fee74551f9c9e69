// Giving marks, for the list and for the review, and saying what each one changed.

import { call, crawlPath } from "./api.js";
import { counted, number } from "./view.js";

const listeners = [];

export const onMarked = (listener) => listeners.push(listener);

async function change(crawl, route, body) {
  const answer = await call(crawlPath(crawl, route), { method: "POST", body });
  for (const listener of listeners) listener();
  return answer;
}

/** A `mark` of null clears it. */
export const setMark = (crawl, url, mark) => change(crawl, "/marks", { [mark ?? "clear"]: [url] });
export const skipInAudit = (crawl, url) => change(crawl, "/audit/skip", { url });
export const takeBack = (crawl, undo) => change(crawl, "/undo", { undo });

export const deedOf = (mark) => (mark ? `Marked as ${mark}` : "Mark cleared");

export function effectOf({ gained, lost, finds }) {
  if (!gained.length && !lost.length) return "The finds stay as they were.";
  return `${counted(gained.length, "find")} gained and ${number(lost.length)} lost, which makes ${number(finds)}.`;
}

/** A click listener that a double click or a held Enter calls only once. */
export function onPress(button, listener) {
  button.addEventListener("click", ({ detail }) => detail > 1 || listener());
  button.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
}
