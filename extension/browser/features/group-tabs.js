// Groups a window's tabs by category, with undo.
//
// The note `grouping:WINDOW` tells the popup how it went: {state, tabs, groups, alone, unsure, had, failure}.
// The note `groups:WINDOW` holds the groups made here, and what undo needs: {made, order, moves}.

import { described } from "../failure.js";
import { readNote, writeNote } from "../settings.js";
import { NO_GROUP, isWebUrl, mapTabs } from "../tabs.js";
import { categoryOf } from "./classify.js";

const COLORS = ["blue", "orange", "green", "purple", "red", "cyan", "yellow", "pink"];

const isLoose = (tab) => !tab.pinned && !tab.hidden && tab.groupId === NO_GROUP && isWebUrl(tab.url);

export const groupTabs = ({ windowId }) => reported(windowId, group);
export const undoGrouping = ({ windowId }) => reported(windowId, undo);

function reported(windowId, work) {
  const name = `grouping:${windowId}`;
  // A second click, while the first is at work, asks for nothing new.
  return navigator.locks.request(name, { ifAvailable: true }, async (lock) => {
    if (!lock) return;
    await writeNote(name, { state: "working" });
    const outcome = await work(windowId).catch((error) => ({ state: "failed", failure: described(error) }));
    const canUndo = (await readNote(`groups:${windowId}`))?.moves.length > 0;
    await writeNote(name, { ...outcome, canUndo });
  });
}

async function group(windowId) {
  const loose = (await chrome.tabs.query({ windowId })).filter(isLoose);
  const categories = new Map(await mapTabs(loose, async (tab) => [tab.id, await categoryOf(tab)]));

  // Meanwhile, tabs may have been closed, pinned or grouped.
  const tabs = await chrome.tabs.query({ windowId });
  const wanted = tabs.filter((tab) => isLoose(tab) && categories.get(tab.id));
  const byCategory = Map.groupBy(wanted, (tab) => categories.get(tab.id));
  const record = { made: await ownGroups(windowId), order: tabs.map(({ id }) => id), moves: [] };
  let alone = 0;
  for (const [title, members] of byCategory) {
    const tabIds = members.map(({ id }) => id);
    let groupId = record.made.find((made) => made.title === title)?.id;
    if (groupId === undefined && tabIds.length === 1) {
      alone++;
      continue;
    }
    if (groupId === undefined) {
      groupId = await chrome.tabs.group({ tabIds, createProperties: { windowId } });
      await chrome.tabGroups.update(groupId, { title, color: COLORS[record.made.length % COLORS.length] });
      record.made.push({ id: groupId, title });
    } else {
      await chrome.tabs.group({ tabIds, groupId });
    }
    record.moves.push(...tabIds.map((tabId) => [tabId, groupId]));
    await writeNote(`groups:${windowId}`, record);
  }
  const unsure = [...categories.values()].filter((category) => !category).length;
  return { state: "grouped", tabs: wanted.length - alone, groups: byCategory.size - alone, alone, unsure, had: record.made.length };
}

/** The groups made here. One that the user has renamed is theirs. */
async function ownGroups(windowId) {
  const made = (await readNote(`groups:${windowId}`))?.made ?? [];
  const present = await chrome.tabGroups.query({ windowId });
  return made.filter(({ id, title }) => present.some((other) => other.id === id && other.title === title));
}

async function undo(windowId) {
  const record = await readNote(`groups:${windowId}`);
  const groupOf = new Map(record?.moves);
  // A tab that the user has since moved elsewhere stays there.
  const tabs = await chrome.tabs.query({ windowId });
  const tabIds = tabs.filter((tab) => groupOf.get(tab.id) === tab.groupId).map(({ id }) => id);
  if (tabIds.length > 0) {
    await chrome.tabs.ungroup(tabIds);
    await restoreOrder(windowId, tabIds, record.order);
  }
  if (record) await writeNote(`groups:${windowId}`, { ...record, moves: [] });
  return { state: "undone" };
}

/** Puts each tab back after the nearest one that was on its left, but never among pinned or grouped tabs. */
async function restoreOrder(windowId, tabIds, order) {
  for (const tabId of order.filter((id) => tabIds.includes(id))) {
    const others = (await chrome.tabs.query({ windowId })).filter(({ id }) => id !== tabId);
    const places = new Map(others.map(({ id }, place) => [id, place]));
    const left = order.slice(0, order.indexOf(tabId)).findLast((id) => places.has(id));
    let index = left === undefined ? 0 : places.get(left) + 1;
    const splitsGroup = () => others[index].groupId !== NO_GROUP && others[index].groupId === others[index - 1]?.groupId;
    while (index < others.length && (others[index].pinned || splitsGroup())) index++;
    await chrome.tabs.move(tabId, { index });
    // A tab that lands at a group's edge may join it.
    if ((await chrome.tabs.get(tabId)).groupId !== NO_GROUP) await chrome.tabs.ungroup(tabId);
  }
}
