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
    advice: "The site may not have loaded, or this is one of the browser’s own pages, which are closed to extensions.",
  },
  down: { title: "This site did not load", advice: "The tab shows the browser’s error page. Reload it when the site is back.", retry: true },
  loading: { title: "This page is still loading", advice: "Skimhound looks again when it is there.", retry: true },
  pdf: { title: "This is a PDF", advice: "Firefox lets Skimhound read it only if you allow that for this site.", allow: true },
  pdfOtherCopy: { title: "This is a PDF", advice: "To read PDFs in Firefox, load the folder that “skimhound serve” names for Firefox." },
  pdfOnDisk: { title: "This PDF is on your disk", advice: "The browser keeps extensions from it. Use a terminal.", command: "skimhound classify FILE.pdf" },
  pdfTooLarge: { title: "This PDF is over 14 MiB", advice: "Save it, and use a terminal.", command: "skimhound classify FILE.pdf" },
  pdfGone: { title: "This PDF could not be loaded again", advice: "Its link may work only once. Save it, and use a terminal.", command: "skimhound classify FILE.pdf" },
  notHtml: { title: "This is not a web page", advice: "The tab shows an image or a file. Try the page that links to it." },
  busy: { title: "This page does not answer", advice: "Close any dialog that it shows, or reload it.", retry: true },
  refused: { title: "Skimhound cannot read this page" },
  slow: { title: "The server took too long", advice: "It may be busy with other pages.", retry: true },
  denied: { title: "The browser’s permission was not given", advice: "Skimhound needs it to read your other tabs." },
  failed: { title: "Something went wrong", retry: true },
};

export function showFailure({ kind, message }) {
  const state = kind in FAILURES ? kind : "failed";
  const { title, advice, command, retry, pair, allow } = FAILURES[state];
  setText("failure-title", title);
  setText("failure-advice", advice ?? message);
  setText("failure-command", command);
  element("retry").hidden = !retry;
  element("allow-pdf").hidden = !allow;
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
