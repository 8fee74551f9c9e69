import { siteOf } from "../permissions.js";
import { askingForNewest } from "./ask.js";
import { setUpBadge } from "./badge-view.js";
import { showFailure } from "./failure-view.js";
import { follow, setUpFindMore } from "./find-more-view.js";
import { setUpGrouping } from "./group-view.js";
import { setUpMarking, showSightings } from "./mark-view.js";
import { setUpPairing } from "./pair-view.js";
import { setUpPanels } from "./panels.js";
import { setUpTeaching } from "./teach-view.js";
import { showVerdict } from "./verdict-view.js";
import { element, ignoreRepeatedPresses, setText, showSection } from "./view.js";

const [tab] = await chrome.tabs.query({ active: true, currentWindow: true });
const askForVerdict = askingForNewest("classifyTab");
const askForSightings = askingForNewest("sightingsOf");
let shown = null;
let isProbed = false;

/** With `quietly`, what is shown stays until something else comes. */
async function classify({ probe = false, quietly = false } = {}) {
  isProbed = probe;
  setText("activity", probe ? "Reading linked pages…" : "Reading this page…");
  if (!quietly) showSection("working");
  const answer = await askForVerdict({ tabId: tab.id, probe }).catch(({ kind, message }) => ({ failure: { kind, message } }));
  if (quietly && JSON.stringify(answer) === JSON.stringify(shown)) return;
  shown = answer;
  if (answer.failure) showFailure(answer.failure);
  else showVerdict(answer);
}

/** Not after a probe, whose requests the user asked for once. */
const lookAgain = () => isProbed || classify({ quietly: true });

async function updateSightings() {
  const url = shown?.verdict?.url;
  const seen = url && (await askForSightings({ url }));
  if (seen && url === shown.verdict?.url) showSightings(seen);
}

chrome.runtime.onMessage.addListener(({ action }, sender) => {
  if (action === "tabChanged" && sender.tab?.id === tab.id) lookAgain();
});
chrome.tabs.onUpdated.addListener((tabId, { status, url, title, favIconUrl }) => {
  if (tabId !== tab.id) return;
  if (title) setText("page-title", title);
  if (url) isProbed = false;
  if (url || status === "complete" || (favIconUrl && shown?.failure)) lookAgain();
});

setText("page-title", tab.title);
ignoreRepeatedPresses();
element("allow-pdf").addEventListener("click", () => chrome.permissions.request(siteOf(tab.url)).then(() => classify()));
element("retry").addEventListener("click", () => classify());
element("probe").addEventListener("click", () => classify({ probe: true }));
setUpPanels();
setUpMarking(follow);
setUpTeaching(tab, () => classify({ quietly: true }));
await Promise.all([setUpPairing(classify), setUpFindMore(tab, updateSightings), setUpGrouping(tab), setUpBadge()]);
classify();
