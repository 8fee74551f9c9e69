// The list of crawls, and the heading of the chosen one.

import { addressOf } from "./api.js";
import { $, counted, element, moment, redraw, setText, shortUrl } from "./view.js";

const STOP_REASONS = {
  finished: "Finished",
  exhausted: "Subject ran out",
  budget: "Budget spent",
  time: "Time up",
  interrupted: "Stopped",
  unavailable: "Sites unavailable",
  failed: "Failed",
  killed: "Cut short",
};

const stateOf = (crawl) => (crawl.state === "running" ? "Running" : (STOP_REASONS[crawl.stop_reason] ?? "Stopped"));

export function showCrawls(crawls, chosen) {
  $("crawls-nav").hidden = !crawls.length;
  redraw($("crawls"), [crawls, chosen], () => crawls.map((crawl) => entry(crawl, crawl.name === chosen)));
}

function entry(crawl, isChosen) {
  return element(
    "li",
    {},
    element(
      "a",
      { href: addressOf(crawl.name), "aria-current": isChosen && "page", "data-key": crawl.name, title: crawl.name },
      element("strong", { dir: "auto" }, crawl.name),
      crawl.state === "running" && element("span", { class: "dot", role: "img", "aria-label": "Running" }),
      element("small", {}, `${counted(crawl.finds, "find")} in ${counted(crawl.pages, "page")}`),
    ),
  );
}

export function showCrawl(crawl, isStopping) {
  const isRunning = crawl.state === "running";
  const [seed = "", ...others] = crawl.seeds;
  const seeds = shortUrl(seed) + (others.length ? ` and ${counted(others.length, "more seed")}` : "");
  document.title = `${crawl.name} · Skimhound`;
  setText("name", crawl.name);
  setText("state", isStopping ? "Stopping…" : stateOf(crawl));
  setText("about", `Topic: ${crawl.topic.replace(/^about /, "")}  ·  From ${seeds}  ·  ${moment(crawl.updated_at)}`);
  $("state").classList.toggle("live", isRunning);
  $("stop").hidden = !isRunning || isStopping;
  $("delete").hidden = isRunning;
}

export function confirmDeletion(crawl, onConfirmed) {
  setText("confirm-text", `“${crawl.name}” and its ${counted(crawl.pages, "page")} will be gone for good.`);
  $("confirm-yes").onclick = () => {
    $("confirm").close();
    onConfirmed();
  };
  $("confirm").showModal();
}

$("confirm-no").addEventListener("click", () => $("confirm").close());
