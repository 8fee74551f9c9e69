// What the page says when it has no crawl to show.

import { $, notify, setText } from "./view.js";

const REOPEN = "Open the link that the server printed, or use “All crawls” in the extension, or run:";
const OPEN = "skimhound serve --open";

const PLAIN = {
  "no-token": ["This page needs its link", REOPEN, OPEN],
  "old-key": ["This link is no longer valid", `It is used up, or the server has been restarted. ${REOPEN}`, OPEN],
  "wrong-token": ["The server does not know this token", `It may have changed since this page was opened. ${REOPEN}`, OPEN],
  offline: ["Skimhound is not running", "Start the server, and this page will find it.", "skimhound serve"],
  error: ["The results cannot be read", ""],
  empty: [
    "No crawls yet",
    "Start one here, in a terminal, or with “Find more like this” in the extension.",
  ],
  missing: ["There is no such crawl", "It may have been deleted, or be in another store."],
  starting: ["The crawl is starting", "Its first pages will show up here in a moment."],
  failed: ["The crawl could not start", ""],
};

export function showState(state) {
  document.body.dataset.state = state;
  $("crawl").hidden = $("skip").hidden = state !== "crawl";
  if (state === "crawl") $("open-new").hidden = false;
  $("plain").hidden = state === "crawl";
}

export function showPlain(state, detail) {
  const [title, text, command = ""] = PLAIN[state];
  setText("plain-title", title);
  setText("plain-text", text || detail || "");
  notify("plain-command", command);
  notify("offline", "");
  if (command === OPEN) $("crawls-nav").hidden = $("store").hidden = true;
  $("open-new").hidden = Boolean(command);
  $("plain-new").hidden = !["empty", "failed"].includes(state);
  document.title = "Skimhound";
  showState(state);
}
