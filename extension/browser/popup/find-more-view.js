import { changeSettings, readSettings, watchNote, writeNote } from "../settings.js";
import { NO_GROUP } from "../tabs.js";
import { ask, askWithPermission, askingForNewest } from "./ask.js";
import { failureLine } from "./failure-view.js";
import { openPanel } from "./panels.js";
import { counted, element, fill, onSubmit, say, sentence, setShown, setText } from "./view.js";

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
let shown = null;
let timer;

const complain = (error) => say("find-status", failureLine(error));

export async function setUpFindMore(tab) {
  const { maxPages, scope } = await readSettings();
  element("max-pages").value = maxPages;
  element("scope").value = scope;
  await offerGroup(tab);

  // The click, not the form's submit event, since it may have to ask for a permission. Enter clicks too.
  onSubmit("find-form", () => {});
  element("start").addEventListener("click", () => {
    if (!element("find-form").checkValidity()) return;
    const choices = { maxPages: element("max-pages").valueAsNumber, scope: element("scope").value };
    const started = element("from-group").checked
      ? askWithPermission("crawlFromGroup", { groupId: tab.groupId, ...choices })
      : ask("crawlFromTab", { tabId: tab.id, ...choices });
    started.catch(complain);
    element("open-find").focus();
    openPanel(null);
  });
  element("stop").addEventListener("click", () => ask("stopCrawl", { name: shown.name }).then(follow, complain));
  element("crawl-results").addEventListener("click", () => ask("openResults", { name: shown.name }).catch(complain));
  element("all-results").addEventListener("click", () => ask("openResults", {}).catch(complain));
  element("hide-crawl").addEventListener("click", () => {
    element("all-results").focus();
    changeSettings({ crawl: null }).then(follow);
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

async function follow() {
  let isLive = shown !== null;
  try {
    shown = await askForProgress();
    isLive = ["starting", "running", "stopping"].includes(shown?.state);
    element("crawl").hidden = !shown;
    if (shown) showProgress(shown);
  } catch (error) {
    setText("crawl-message", failureLine(error));
  }
  clearTimeout(timer);
  if (isLive) timer = setTimeout(follow, POLL_MS);
}

function showProgress({ state, pages, finds, max_pages: maxPages, stop_reason: reason, message }) {
  // Writing the same words again would have a screen reader repeat them.
  if (element("crawl-state").textContent !== STATES[state]) say("crawl-state", STATES[state]);
  const budget = maxPages ? `${pages.toLocaleString("en")} of ${counted(maxPages, "page")}` : counted(pages, "page");
  setText("crawl-counts", `${counted(finds, "find")} · ${budget}`);
  setText("crawl-message", message ? sentence(message) : STOP_REASONS[reason]);
  fill(element("crawl-bar"), maxPages ? pages / maxPages : 0);
  element("crawl-bar").setAttribute("aria-valuemax", maxPages);
  element("crawl-bar").setAttribute("aria-valuenow", pages);
  setShown("stop", state === "starting" || state === "running", "crawl-results");
  element("hide-crawl").hidden = state !== "stopped" && state !== "failed";
}
