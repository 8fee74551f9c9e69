// Keeps the page in step with the address and with the store.

import { ApiError, call, crawlPath, hasToken, readAddress, writeAddress } from "./api.js";
import { showAudit } from "./audit.js";
import { confirmDeletion, showCrawl, showCrawls } from "./crawls.js";
import { resetFilters } from "./filters.js";
import { onMarked } from "./marks.js";
import { showOverview } from "./overview.js";
import { isWaitingForPages, loadPages, release, useLanguages, usePagesOf } from "./pages.js";
import { startReview } from "./review.js";
import { showPlain, showState } from "./states.js";
import { $, notify } from "./view.js";

const BUSY_MS = 1000;
const IDLE_MS = 5000;
// A large store is asked less often, so that watching a crawl does not slow it.
const REST_PER_WORK = 4;
const TROUBLES = ["failed", "killed", "unavailable"];

let wanted = null;
let crawl = null;
let shownVersion = null;
let stopping = null;
let round = 0;
let timer;

async function refresh() {
  clearTimeout(timer);
  const own = ++round;
  const isCurrent = () => own === round;
  if (!hasToken()) return showPlain("no-token");
  const started = performance.now();
  let isBusy = false;
  try {
    isBusy = await update(isCurrent);
    if (isCurrent()) notify("offline", "");
  } catch (error) {
    if (!isCurrent()) return;
    if (error.status === 401) return showPlain("wrong-token");
    if (document.body.dataset.state !== "crawl") showPlain(error.status ? "error" : "offline", error.message);
    else notify("offline", `${error.message} What you see may be out of date. This page keeps trying.`);
  }
  if (!isCurrent()) return;
  const rest = Math.min(REST_PER_WORK * (performance.now() - started), 2 * IDLE_MS);
  timer = setTimeout(() => document.hidden || refresh(), Math.max(isBusy ? BUSY_MS : IDLE_MS, rest));
}

/** Says whether a change is to be expected soon. */
async function update(isCurrent) {
  const { crawls } = await call("/v1/crawls");
  if (!isCurrent()) return false;
  if (!wanted && crawls.length) writeAddress((wanted = crawls[0].name));
  showCrawls(crawls, wanted);
  const found = crawls.find(({ name }) => name === wanted);
  if (!found) return showAbsent(isCurrent);

  if (found.name !== crawl?.name) {
    resetFilters();
    usePagesOf(found.name);
    shownVersion = null;
  }
  crawl = found;
  useLanguages(crawl.languages);
  if (crawl.state !== "running") stopping = null;
  const version = JSON.stringify(crawl);
  if (version !== shownVersion || crawl.state === "running") {
    const [overview, { audit }, job] = await Promise.all([
      call(crawlPath(crawl.name, "/overview")),
      call(crawlPath(crawl.name, "/audit")),
      TROUBLES.includes(crawl.stop_reason) && call(crawlPath(crawl.name)).catch(unlessMissing),
      loadPages(),
    ]);
    if (!isCurrent()) return false;
    showState("crawl");
    showCrawl(crawl, stopping === crawl.name);
    showOverview(crawl, overview);
    showAudit(audit);
    notify("trouble", job?.message ?? "");
    shownVersion = version;
  } else if (isWaitingForPages()) {
    await loadPages();
  }
  return crawls.some(({ state }) => state === "running");
}

/** A crawl that was just asked for is not in the store yet. */
async function showAbsent(isCurrent) {
  crawl = null;
  const job = wanted && (await call(crawlPath(wanted)).catch(unlessMissing));
  if (!isCurrent()) return false;
  if (!job) showPlain(wanted ? "missing" : "empty");
  else if (job.state === "failed") showPlain("failed", job.message);
  else if (job.state === "stopped") showPlain("missing");
  else showPlain("starting");
  return document.body.dataset.state === "starting";
}

function unlessMissing(error) {
  if (!(error instanceof ApiError && error.status === 404)) throw error;
}

async function act(button, action) {
  notify("problem", "");
  button.disabled = true;
  try {
    await action();
  } catch (error) {
    notify("problem", error.message);
  }
  button.disabled = false;
  await refresh();
  $("name").focus();
}

/** A mark may change pages and leave the crawl's own row as it was. */
function reload() {
  shownVersion = null;
  refresh();
}

function follow() {
  wanted = readAddress();
  notify("problem", "");
  reload();
}

$("stop").addEventListener("click", () =>
  act($("stop"), async () => {
    const { name } = crawl;
    await call(crawlPath(name, "/stop"), { method: "POST" });
    stopping = name;
  }),
);
$("delete").addEventListener("click", () => {
  const { name } = crawl;
  confirmDeletion(crawl, () =>
    act($("delete"), async () => {
      await call(crawlPath(name), { method: "DELETE" });
      if (wanted === name) writeAddress((wanted = null));
    }),
  );
});
for (const [id, mode] of [["start-review", "teach"], ["start-audit", "audit"]]) {
  $(id).addEventListener("click", () => {
    release();
    startReview(crawl.name, mode);
  });
}
onMarked(reload);
$("skip").addEventListener("click", () => $("pages-heading").focus());
addEventListener("hashchange", follow);
document.addEventListener("visibilitychange", () => document.hidden || reload());
follow();
