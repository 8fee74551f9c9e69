// Does the work that the popup asks for, so that it goes on when the popup closes.
// Each message names an action, and gets a result or a failure.

import { described } from "./failure.js";
import { hideBadges, showBadges, watchTabs } from "./features/badge.js";
import { classifyTab } from "./features/classify.js";
import { crawlFromGroup, crawlFromTab, crawlProgress, openResults, stopCrawl } from "./features/find-more.js";
import { groupTabs, undoGrouping } from "./features/group-tabs.js";
import { markPage } from "./features/mark.js";
import { awaitApproval, startPairing } from "./features/pair.js";
import { forgetAllLessons, forgetLesson, listLessons, teach } from "./features/teach.js";
import { dropWish, leaveWish, takeAllowedWish } from "./permissions.js";

const ACTIONS = {
  classifyTab,
  startPairing,
  awaitApproval,
  hideBadges,
  undoGrouping,
  teach,
  listLessons,
  forgetLesson,
  forgetAllLessons,
  markPage,
  crawlFromTab,
  crawlProgress,
  stopCrawl,
  openResults,
  wish: (wish) => leaveWish(wish).then(grantWish),
  dropWish,
};
const WISHES = { showBadges, groupTabs, crawlFromGroup };

async function grantWish() {
  const wish = await takeAllowedWish();
  if (wish) await WISHES[wish.action](wish.options);
}

chrome.runtime.onMessage.addListener(({ action, options }, sender, reply) => {
  const fromOwnPage = sender.url?.startsWith(chrome.runtime.getURL(""));
  if (!fromOwnPage || !Object.hasOwn(ACTIONS, action)) return false;
  ACTIONS[action](options).then(
    (result) => reply({ result }),
    (error) => reply({ failure: described(error) }),
  );
  return true; // The reply comes later.
});
chrome.permissions.onAdded.addListener(grantWish);
watchTabs();
