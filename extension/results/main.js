// Keeps the page in step with the address and with the store.

import { readAddress, writeAddress } from "./address.js";
import { ApiError, call, crawlPath, signIn } from "./api.js";
import { showAudit } from "./audit.js";
import { confirmDeletion, isAtWork, showCrawl, showCrawls, showStores } from "./crawls.js";
import { resetFilters } from "./filters.js";
import { onMarked } from "./marks.js";
import { offerToGoOn } from "./orders.js";
import { showOverview } from "./overview.js";
import { isWaitingForPages, loadPages, onPagesFailed, release, useLanguages, usePagesOf } from "./pages.js";
import { startReview } from "./review.js";
import { showPlain, showState } from "./states.js";
import { $, notify } from "./view.js";

const BUSY_MS = 1000;
const IDLE_MS = 5000;
// A large store is asked less often, so that watching a crawl does not slow it.
const REST_PER_WORK = 4;

let wanted = null;
let crawl = null;
let shownVersion = null;
let isAddressNew = true;
let isOffline = false;
let stopping = null;
let round = 0;
let timer;

async function refresh() {
  clearTimeout(timer);
  const own = ++round;
  const isCurrent = () => own === round;
  const started = performance.now();
  let isBusy = false;
  try {
    const lack = await signIn();
    if (!isCurrent()) return;
    if (lack) return showPlain(lack);
    isBusy = await update(isCurrent);
    if (!isCurrent()) return;
    if (isOffline) notify("problem", "");
    notify("offline", "");
    isOffline = false;
  } catch (error) {
    if (!isCurrent()) return;
    if (error.status === 401) return showPlain("wrong-token");
    isBusy = isOffline = !error.status;
    if (document.body.dataset.state !== "crawl") showPlain(error.status ? "error" : "offline", error.message);
    else notify("offline", `${error.message} What you see may be out of date. This page keeps trying.`);
  }
  const rest = Math.min(REST_PER_WORK * (performance.now() - started), 2 * IDLE_MS);
  timer = setTimeout(() => document.hidden || refresh(), Math.max(isBusy ? BUSY_MS : IDLE_MS, rest));
}

/** Says whether a change is to be expected soon. */
async function update(isCurrent) {
  const { crawls, stores } = await call("/v1/crawls");
  if (!isCurrent()) return false;
  if (!wanted && crawls.length) writeAddress({ ...readAddress(), crawl: (wanted = crawls[0].name) });
  showCrawls(crawls, wanted);
  const found = crawls.find(({ name }) => name === wanted);
  showStores(found ? [found.store] : stores);
  if (!found) return showAbsent(isCurrent);

  if (found.name !== crawl?.name) resetFilters();
  if (found.name !== crawl?.name || isAddressNew) {
    usePagesOf(found.name, readAddress());
    shownVersion = null;
  }
  // What went wrong with a crawl that was running, or was not, no longer holds.
  if (crawl && isAtWork(found) !== isAtWork(crawl)) notify("problem", "");
  crawl = found;
  isAddressNew = false;
  useLanguages(crawl.languages);
  if (!isAtWork(crawl)) stopping = null;
  const version = JSON.stringify(crawl);
  if (version !== shownVersion || isAtWork(crawl)) {
    const [overview, { audit }, job] = await Promise.all([
      call(crawlPath(crawl.name, "/overview")),
      call(crawlPath(crawl.name, "/audit")),
      !isAtWork(crawl) && call(crawlPath(crawl.name)).catch(unlessMissing),
      loadPages(),
    ]);
    if (!isCurrent()) return false;
    showState("crawl");
    showCrawl(crawl, stopping === crawl.name);
    notify("trouble", job?.message ?? "");
    showAudit(audit);
    await showOverview(crawl, overview);
    if (isCurrent()) shownVersion = version;
  } else if (isWaitingForPages()) {
    await loadPages();
  }
  return crawls.some(isAtWork);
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
  const error = await action().then(() => null, (failure) => failure);
  button.disabled = false;
  await refresh();
  // That the server is away has a notice of its own, which goes when the server is back.
  if (error && !isOffline) notify("problem", error.message);
  $("name").focus();
}

/** A mark may change pages and leave the crawl's own row as it was. */
function reload() {
  shownVersion = null;
  refresh();
}

function follow() {
  wanted = readAddress().crawl ?? null;
  isAddressNew = true;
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
$("open-go-on").addEventListener("click", () => offerToGoOn(crawl, () => refresh().then(() => $("name").focus())));
$("refresh").addEventListener("click", () =>
  act($("refresh"), () => call(crawlPath(crawl.name, "/resume"), { method: "POST", body: { refresh: true } })),
);
$("delete").addEventListener("click", () => {
  const { name } = crawl;
  confirmDeletion(crawl, () =>
    act($("delete"), async () => {
      await call(crawlPath(name), { method: "DELETE" });
      if (wanted === name) writeAddress({ crawl: (wanted = null) });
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
onPagesFailed(() => isOffline || refresh());
$("skip").addEventListener("click", () => $("pages-heading").focus());
addEventListener("hashchange", follow);
document.addEventListener("visibilitychange", () => document.hidden || reload());
follow();
