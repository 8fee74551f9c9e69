import { watchNote } from "../settings.js";
import { ask, askWithPermission } from "./ask.js";
import { failureLine } from "./failure-view.js";
import { openPanel } from "./panels.js";
import { counted, element, say, setShown } from "./view.js";

export async function setUpGrouping({ windowId }) {
  const complain = (error) => say("group-status", failureLine(error));
  element("group").addEventListener("click", () => {
    askWithPermission("groupTabs", { windowId }).catch(complain);
    openPanel(null);
  });
  element("undo-group").addEventListener("click", () => ask("undoGrouping", { windowId }).catch(complain));

  let isNews = false;
  await watchNote(`grouping:${windowId}`, (note) => {
    // A popup that opens later shows only what can still be acted on.
    if (!note || !(isNews || note.canUndo || note.state === "working")) return;
    say("group-status", summary(note));
    setShown("undo-group", Boolean(note.canUndo), "group");
  });
  isNews = true;
}

function summary({ state, tabs, groups, alone, unsure, had, failure }) {
  if (state === "working") return "Sorting tabs…";
  if (state === "undone") return "The tabs are back as they were.";
  if (state === "failed") return failureLine(failure);
  const sentences = [
    tabs ? `Put ${counted(tabs, "tab")} in ${counted(groups, "group")}.` : had ? "The tabs are grouped already." : !alone && "No tabs to group.",
    alone && `Left ${counted(alone, "tab")} alone, as no other is like ${alone === 1 ? "it" : "them"}.`,
    unsure && `Cannot tell for ${counted(unsure, "tab")}.`,
  ];
  return sentences.filter(Boolean).join(" ");
}
