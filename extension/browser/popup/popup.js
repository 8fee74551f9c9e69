import { savePairing } from "../pairing.js";
import { showFailure } from "./failure-view.js";
import { showVerdict } from "./verdict-view.js";
import { element, setText, showSection } from "./view.js";

async function classify({ probe = false } = {}) {
  setText("activity", probe ? "Reading linked pages…" : "Reading this page…");
  showSection("working");
  try {
    const [tab] = await chrome.tabs.query({ active: true, currentWindow: true });
    setText("page-title", tab.title);
    const options = { tabId: tab.id, probe };
    const { result, failure, message } = await chrome.runtime.sendMessage({ action: "classifyTab", options });
    if (failure) showFailure(failure, message);
    else showVerdict(result);
  } catch (error) {
    showFailure("failed", error.message);
  }
}

element("retry").addEventListener("click", () => classify());
element("probe").addEventListener("click", () => classify({ probe: true }));
element("pairing-form").addEventListener("submit", async (event) => {
  event.preventDefault();
  const { port, token } = event.target.elements;
  await savePairing({ port: port.valueAsNumber, token: token.value.trim() });
  await classify();
});

classify();
