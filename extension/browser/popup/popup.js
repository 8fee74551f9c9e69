import { askingForNewest } from "./ask.js";
import { setUpBadge } from "./badge-view.js";
import { showFailure } from "./failure-view.js";
import { setUpFindMore } from "./find-more-view.js";
import { setUpGrouping } from "./group-view.js";
import { setUpMarking } from "./mark-view.js";
import { setUpPairing } from "./pair-view.js";
import { setUpPanels } from "./panels.js";
import { setUpTeaching } from "./teach-view.js";
import { showVerdict } from "./verdict-view.js";
import { element, setText, showSection } from "./view.js";

const [tab] = await chrome.tabs.query({ active: true, currentWindow: true });
const askForVerdict = askingForNewest("classifyTab");

/** With `quietly`, the old verdict stays until the new one comes. */
async function classify({ probe = false, quietly = false } = {}) {
  setText("activity", probe ? "Reading linked pages…" : "Reading this page…");
  if (!quietly) showSection("working");
  try {
    showVerdict(await askForVerdict({ tabId: tab.id, probe }));
  } catch (error) {
    showFailure(error);
  }
}

setText("page-title", tab.title);
element("retry").addEventListener("click", () => classify());
element("probe").addEventListener("click", () => classify({ probe: true }));
setUpPanels();
setUpMarking();
setUpTeaching(tab, () => classify({ quietly: true }));
await Promise.all([setUpPairing(classify), setUpFindMore(tab), setUpGrouping(tab), setUpBadge()]);
classify();
