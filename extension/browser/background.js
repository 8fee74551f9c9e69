// Does the work that the popup asks for, so that it goes on when the popup closes.
// Each message names an action, and gets a result or a failure.

import { described } from "./failure.js";
import { hideBadges, showBadges, updateSoon, watchTabs } from "./features/badge.js";
import { classifyTab } from "./features/classify.js";
import { crawlFromGroup, crawlFromTab, crawlProgress, hideCrawl, openResults, stopCrawl } from "./features/find-more.js";
import { groupTabs, undoGrouping } from "./features/group-tabs.js";
import { markPage, sightingsOf } from "./features/mark.js";
import { awaitApproval, startPairing } from "./features/pair.js";
import { forgetLessons, listLessons, teach, undoLessonChange } from "./features/teach.js";
import { dropWish, leaveWish, takeAllowedWish } from "./permissions.js";

const ACTIONS = {
  classifyTab,
  startPairing,
  awaitApproval,
  hideBadges,
  undoGrouping,
  teach,
  listLessons,
  forgetLessons,
  undoLessonChange,
  markPage,
  sightingsOf,
  crawlFromTab,
  crawlProgress,
  hideCrawl,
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
  if (action === "tabChanged" && sender.tab) updateSoon(sender.tab.id, 0);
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
