// Pairing by code: the user approves, in a terminal, the code that the popup shows, and the token follows.
//
// The note `pairing` tells the popup how it stands: {state, port, id, code, failure}.

import { described } from "../failure.js";
import { callAt } from "../server.js";
import { changeSettings, readNote, writeNote } from "../settings.js";

const POLL_MS = 700;

export async function startPairing({ port }) {
  const { body } = await callAt({ port }, "POST", "/v1/pairings", {});
  await writeNote("pairing", { state: "pending", port, id: body.id, code: body.code });
  awaitApproval();
}

/** Goes on while the user is in the terminal. The token is given only once, so only one loop may ask. */
export async function awaitApproval() {
  navigator.locks.request("pairing", async () => {
    for (let note; (note = await readNote("pairing"))?.state === "pending"; ) {
      const outcome = await outcomeOf(note);
      if (outcome.state === "pending") await new Promise((wake) => setTimeout(wake, POLL_MS));
      else if ((await readNote("pairing"))?.id === note.id) await writeNote("pairing", outcome);
    }
  });
}

async function outcomeOf({ port, id }) {
  try {
    const { state, token } = (await callAt({ port }, "POST", `/v1/pairings/${encodeURIComponent(id)}`, {})).body;
    if (token) await changeSettings({ pairing: { port, token } });
    return { state, port };
  } catch (error) {
    return error.kind === "missing" ? { state: "expired", port } : { state: "failed", port, failure: described(error) };
  }
}
