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

function summary({ state, tabs, groups, unsure, failure }) {
  if (state === "working") return "Sorting tabs…";
  if (state === "undone") return "The tabs are back as they were.";
  if (state === "failed") return failureLine(failure);
  const done = tabs ? `Put ${counted(tabs, "tab")} in ${counted(groups, "group")}.` : "No tabs to group.";
  return unsure ? `${done} Cannot tell for ${counted(unsure, "tab")}.` : done;
}
