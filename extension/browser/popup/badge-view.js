import { readSettings } from "../settings.js";
import { ask, askWithPermission } from "./ask.js";
import { failureLine } from "./failure-view.js";
import { element, say } from "./view.js";

export async function setUpBadge() {
  const box = element("badge");
  box.checked = (await readSettings()).badge;
  box.addEventListener("click", async () => {
    say("badge-status", "");
    try {
      await (box.checked ? askWithPermission("showBadges") : ask("hideBadges"));
    } catch (error) {
      box.checked = false;
      say("badge-status", failureLine(error));
    }
  });
}
