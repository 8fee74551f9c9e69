import { knownPairings } from "../server.js";
import { watchNote } from "../settings.js";
import { ask } from "./ask.js";
import { failureLine } from "./failure-view.js";
import { element, onSubmit, setText } from "./view.js";

const ENDINGS = {
  refused: "The code was refused. Click Pair for a new one.",
  expired: "The code has expired. Click Pair for a new one.",
};

export async function setUpPairing(onPaired) {
  const [known] = await knownPairings();
  if (known) element("port").value = known.port;
  onSubmit("pairing-form", () =>
    ask("startPairing", { port: element("port").valueAsNumber }).catch((error) =>
      setText("pairing-status", error.kind === "offline" ? "No Skimhound server is on that port." : failureLine(error)),
    ),
  );

  let wasPending = false;
  await watchNote("pairing", (note) => {
    if (!note) return;
    const { state, port, code, failure } = note;
    element("port").value = port;
    element("pairing-wait").hidden = state !== "pending";
    setText("pairing-code", code);
    setText("pairing-status", failure ? failureLine(failure) : ENDINGS[state]);
    if (state === "approved" && wasPending) onPaired();
    wasPending = state === "pending";
  });
  if (wasPending) await ask("awaitApproval"); // The browser may have stopped the background meanwhile.
}
