import { isLive } from "../features/find-more.js";
import { readSettings, watchNote, writeNote } from "../settings.js";
import { NO_GROUP, isWebUrl } from "../tabs.js";
import { ask, askWithPermission, askingForNewest } from "./ask.js";
import { failureLine } from "./failure-view.js";
import { openPanel } from "./panels.js";
import { counted, element, fill, onSubmit, redraw, say, sentence, setShown, setText } from "./view.js";

const POLL_MS = 700;
const STATES = {
  starting: "Starting the crawl…",
  running: "Crawling…",
  stopping: "Stopping…",
  stopped: "The crawl has ended",
  failed: "The crawl failed",
};
const STOP_REASONS = {
  finished: "No promising links are left.",
  exhausted: "It ended by itself, as the subject ran out.",
  budget: "The budget is used up.",
  time: "Its time was up.",
  interrupted: "It was stopped.",
  unavailable: "The site was not available.",
};

const askForProgress = askingForNewest("crawlProgress");
/** The crawls as last seen, latest first. */
let shown = [];
let onProgress;
let timer;

const complain = (error) => say("find-status", failureLine(error));
const stop = ({ name }) => ask("stopCrawl", { name }).then(follow, complain);
const openResults = ({ name }) => ask("openResults", { name }).catch(complain);

/** `listener` is called when a crawl has fetched more. */
export async function setUpFindMore(tab, listener) {
  onProgress = listener;
  const { maxPages, scope } = await readSettings();
  element("max-pages").value = maxPages;
  element("scope").value = scope;
  await offerGroup(tab);

  // The click, not the form's submit event, since it may have to ask for a permission. Enter clicks too.
  onSubmit("find-form", () => {});
  element("start").addEventListener("click", () => {
    if (!element("find-form").checkValidity()) return;
    const choices = { maxPages: element("max-pages").valueAsNumber, scope: element("scope").value, about: element("about").value };
    const started = element("from-group").checked
      ? askWithPermission("crawlFromGroup", { groupId: tab.groupId, ...choices })
      : ask("crawlFromTab", { tabId: tab.id, ...choices });
    started.catch(complain);
    element("open-find").focus();
    openPanel(null);
  });
  element("stop").addEventListener("click", () => stop(shown[0]));
  element("crawl-results").addEventListener("click", () => openResults(shown[0]));
  element("all-results").addEventListener("click", () => openResults({}));
  element("hide-crawl").addEventListener("click", () => {
    element("all-results").focus();
    ask("hideCrawl", { name: shown[0].name }).then(follow, complain);
  });
  element("retry").addEventListener("click", follow);

  await watchNote("crawlStart", (note) => {
    if (note?.state === "reported") return follow();
    say("find-status", note?.failure ? failureLine(note.failure) : note ? STATES.starting : "");
    if (note?.failure) writeNote("crawlStart", { state: "reported" }); // Said once is enough.
    else if (!note) follow();
  });
}

async function offerGroup({ groupId = NO_GROUP }) {
  if (groupId === NO_GROUP) return;
  const members = (await chrome.tabs.query({ currentWindow: true })).filter((tab) => tab.groupId === groupId);
  setText("group-name", `its group of ${members.length} tabs`);
  element("source").hidden = members.length < 2;
}

/** Shows how the crawls stand, and goes on doing so while one runs. */
export async function follow() {
  try {
    const before = shown.map(({ pages }) => pages).join();
    shown = await askForProgress();
    element("crawl").hidden = shown.length === 0;
    if (shown.length > 0) showProgress(shown[0]);
    const earlier = shown.slice(1);
    redraw("earlier-crawls", earlier.map(({ name, state }) => [name, state]), () => earlier.map(earlierItem), "all-results");
    earlier.forEach((crawl, place) => describeEarlier(element("earlier-crawls").children[place], crawl));
    if (shown.map(({ pages }) => pages).join() !== before) onProgress();
  } catch (error) {
    showUnknown(error);
  }
  clearTimeout(timer);
  if (shown.some(isLive)) timer = setTimeout(follow, POLL_MS);
}

function showUnknown(error) {
  if (!shown.some(isLive)) return;
  say("crawl-state", error.kind === "offline" ? "The server has stopped" : "The crawl cannot be followed");
  setText("crawl-message", failureLine(error));
  setShown("stop", false, "crawl-results");
  redraw("earlier-crawls", [], () => [], "all-results");
}

const findsOf = ({ new_finds: fresh, finds }) => counted(fresh ?? finds, "find");

function showProgress(crawl) {
  const { state, pages, max_pages: maxPages, stop_reason: reason, message, label, best = [] } = crawl;
  say("crawl-state", STATES[state]);
  setText("crawl-label", label);
  const budget = maxPages ? `${pages.toLocaleString("en")} of ${counted(maxPages, "page")}` : counted(pages, "page");
  setText("crawl-counts", `${findsOf(crawl)} · ${budget}`);
  setText("crawl-message", message ? sentence(message) : STOP_REASONS[reason]);
  fill(element("crawl-bar"), maxPages ? pages / maxPages : 0);
  element("crawl-bar").setAttribute("aria-valuemax", maxPages);
  element("crawl-bar").setAttribute("aria-valuenow", pages);
  redraw("best-finds", best.map(({ url, title }) => [url, title]), () => best.map(findItem), "crawl-results");
  setShown("stop", state === "starting" || state === "running", "crawl-results");
  element("hide-crawl").hidden = isLive(crawl);
}

function findItem({ url, title }) {
  const item = element("best-find").content.cloneNode(true);
  const link = item.querySelector("a");
  link.textContent = link.title = title || url;
  if (isWebUrl(url)) link.href = url;
  return item;
}

function earlierItem(crawl) {
  const item = element("earlier-crawl").content.cloneNode(true);
  const [open, end] = item.querySelectorAll("button");
  open.addEventListener("click", () => openResults(crawl));
  end.textContent = isLive(crawl) ? "Stop" : "Hide";
  end.addEventListener("click", () => (isLive(crawl) ? stop(crawl) : ask("hideCrawl", { name: crawl.name }).then(follow, complain)));
  return item;
}

function describeEarlier(item, crawl) {
  const [open, end] = item.querySelectorAll("button");
  open.textContent = open.title = crawl.label ?? crawl.name;
  end.setAttribute("aria-label", `${end.textContent} the crawl ${open.textContent}`);
  item.querySelector("span").textContent = `${findsOf(crawl)}${isLive(crawl) ? " so far" : ""}`;
}
