import { element, setText, showSection } from "./view.js";

const FAILURES = {
  offline: {
    title: "The server is not running",
    advice: "Start it in a terminal, and leave it open:",
    command: "skimhound serve",
    retry: true,
    pair: true,
  },
  unpaired: {
    title: "Not paired with the server",
    advice: "Load the extension from the folder that this command prints, or enter the token from the file that it names:",
    command: "skimhound serve",
    retry: true,
    pair: true,
  },
  unreadable: {
    title: "This page cannot be read",
    advice: "The browser keeps extensions out of its own pages and its add-on store. Try an ordinary web page.",
  },
  pdf: { title: "This is a PDF", advice: "Skimhound reads web pages only. Try the page that links to it." },
  notHtml: { title: "This is not a web page", advice: "The tab shows an image or a file. Try the page that links to it." },
  refused: { title: "This page is too large or too tangled" },
  slow: { title: "The server took too long", advice: "It may be busy with other pages.", retry: true },
  failed: { title: "Something went wrong", retry: true },
};

export function showFailure(kind, message) {
  const { title, advice, command, retry, pair } = FAILURES[kind];
  setText("failure-title", title);
  setText("failure-advice", advice ?? message);
  setText("failure-command", command);
  element("retry").hidden = !retry;
  element("pairing").hidden = !pair;
  element("pairing").open = kind === "unpaired";
  showSection("failure", kind);
}
