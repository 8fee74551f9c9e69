// Does the work that the popup asks for. Each message names an action, and gets a result or a failure.

import { classifyTab } from "./classify-tab.js";
import { Failure } from "./failure.js";

const ACTIONS = { classifyTab };

chrome.runtime.onMessage.addListener(({ action, options }, sender, reply) => {
  const fromOwnPage = sender.url?.startsWith(chrome.runtime.getURL(""));
  if (!fromOwnPage || !Object.hasOwn(ACTIONS, action)) return false;
  ACTIONS[action](options).then(
    (result) => reply({ result }),
    (error) => reply({ failure: error instanceof Failure ? error.kind : "failed", message: error.message }),
  );
  return true; // The reply comes later.
});
