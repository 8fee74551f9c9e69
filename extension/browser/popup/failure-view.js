import { element, setText, showSection } from "./view.js";

const FAILURES = {
  offline: {
    title: "The server is not running",
    advice: "Start it in a terminal. Add --install to have it start whenever you log in.",
    command: "skimhound serve",
    retry: true,
    pair: true,
  },
  unpaired: {
    title: "Not paired with the server",
    advice: "Start the server, then click Pair and approve the code in its terminal.",
    command: "skimhound serve",
    pair: true,
  },
  unreadable: {
    title: "This page cannot be read",
    advice: "The browser keeps extensions out of its own pages and its add-on store. Try an ordinary web page.",
  },
  pdf: { title: "This is a PDF", advice: "The popup reads web pages only. A crawl from the page that links to it reads PDFs too." },
  notHtml: { title: "This is not a web page", advice: "The tab shows an image or a file. Try the page that links to it." },
  busy: { title: "This page does not answer", advice: "Close any dialog that it shows, or reload it.", retry: true },
  refused: { title: "This page is too large or too tangled" },
  slow: { title: "The server took too long", advice: "It may be busy with other pages.", retry: true },
  denied: { title: "The browser’s permission was not given", advice: "Skimhound needs it to read your other tabs." },
  failed: { title: "Something went wrong", retry: true },
};

export function showFailure({ kind, message }) {
  const state = kind in FAILURES ? kind : "failed";
  const { title, advice, command, retry, pair } = FAILURES[state];
  setText("failure-title", title);
  setText("failure-advice", advice ?? message);
  setText("failure-command", command);
  element("retry").hidden = !retry;
  element("pairing").hidden = !pair;
  element("pairing").open = state === "unpaired" || !element("pairing-wait").hidden;
  showSection("failure", state);
}

/** A failure in a line, for a feature's own status. */
export function failureLine({ kind, message }) {
  const { title, advice, command } = FAILURES[kind] ?? FAILURES.failed;
  if (kind === "offline") return `${title}. Start it with “${command}”.`;
  return message || `${title}. ${advice ?? ""}`;
}
