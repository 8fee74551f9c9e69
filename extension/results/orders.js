// Starting a crawl, and going on with one.

import { addressOf } from "./address.js";
import { call, crawlPath } from "./api.js";
import { $, counted, notify, setText } from "./view.js";

const SCOPES = ["site", "domain", "web"];
const MAX_BUDGET = 1_000_000;

/** Sends a dialog's form. A refusal is shown in the dialog, which keeps what was typed. */
function onSubmit(id, send) {
  const form = $(id).querySelector("form");
  form.querySelector("[value=cancel]").addEventListener("click", () => $(id).close());
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.ariaBusy === "true") return;
    form.ariaBusy = "true";
    notify(`${id}-problem`, "");
    try {
      await send(form.elements);
      $(id).close();
    } catch (error) {
      notify(`${id}-problem`, error.message);
    }
    form.ariaBusy = "false";
  });
}

function open(id) {
  notify(`${id}-problem`, "");
  $(id).showModal();
  return $(id).querySelector("form").elements;
}

let resumption = null;

/** Offers twice the budget if that is spent, and never a narrower scope. */
export function offerToGoOn(crawl, onResumed) {
  resumption = { crawl, onResumed };
  const { max_pages: budget, scope } = open("go-on");
  const isSpent = crawl.stop_reason === "budget" || crawl.pages >= crawl.max_pages;
  budget.value = Math.min(isSpent ? 2 * Math.max(crawl.pages, crawl.max_pages) : crawl.max_pages, MAX_BUDGET);
  budget.min = Math.min(crawl.pages + 1, MAX_BUDGET);
  budget.select();
  scope.value = crawl.scope;
  for (const option of scope.options) option.disabled = SCOPES.indexOf(option.value) < SCOPES.indexOf(crawl.scope);
  const advice = {
    finished: "No links are left within its scope, so it needs a wider one.",
    exhausted: "Its subject seemed to have run out. With the same scope, it now spends its whole budget.",
  };
  setText("go-on-text", `It has ${counted(crawl.pages, "page")} so far, which count towards the most. ${advice[crawl.stop_reason] ?? ""}`);
}

onSubmit("go-on", async ({ max_pages: budget, scope }) => {
  const { crawl, onResumed } = resumption;
  const insists = crawl.stop_reason === "exhausted" && scope.value === crawl.scope;
  const body = { max_pages: budget.valueAsNumber, scope: scope.value, ...(insists && { keep_going: true }) };
  await call(crawlPath(crawl.name, "/resume"), { method: "POST", body });
  onResumed();
});

onSubmit("new", async ({ seeds, about, max_pages: budget, scope }) => {
  const urls = seeds.value.split(/[,;]?\s+|,(?=https?:)/).filter(Boolean);
  const body = { seeds: urls, about: about.value, max_pages: budget.valueAsNumber, scope: scope.value };
  const { name } = await call("/v1/crawls", { method: "POST", body });
  location.assign(addressOf({ crawl: name }));
});

for (const id of ["open-new", "plain-new"]) $(id).addEventListener("click", () => open("new"));
