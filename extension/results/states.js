// What the page says when it has no crawl to show.

import { $, notify, setText } from "./view.js";

const REOPEN = "Open it from the Skimhound button in your browser, or add #token= and your token to its address.";

const PLAIN = {
  "no-token": ["This page needs your token", REOPEN],
  "wrong-token": ["The server does not know this token", `It may have changed since this page was opened. ${REOPEN}`],
  offline: ["Skimhound is not running", "Start the server, and this page will find it.", "skimhound serve"],
  error: ["The results cannot be read", ""],
  empty: [
    "No crawls yet",
    "On a page that you like, click the Skimhound button and choose “Find more like this”. The finds show up here.",
  ],
  missing: ["There is no such crawl", "It may have been deleted, or be in another store."],
  starting: ["The crawl is starting", "Its first pages will show up here in a moment."],
  failed: ["The crawl could not start", ""],
};

export function showState(state) {
  document.body.dataset.state = state;
  $("crawl").hidden = $("skip").hidden = state !== "crawl";
  $("plain").hidden = state === "crawl";
}

export function showPlain(state, detail) {
  const [title, text, command = ""] = PLAIN[state];
  setText("plain-title", title);
  setText("plain-text", text || detail || "");
  notify("plain-command", command);
  notify("offline", "");
  if (state.endsWith("token")) $("crawls-nav").hidden = true;
  document.title = "Skimhound";
  showState(state);
}
