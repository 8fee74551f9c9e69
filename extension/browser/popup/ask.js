// The popup's requests to the background.

import { Failure } from "../failure.js";
import { NEEDS } from "../permissions.js";

export async function ask(action, options) {
  const { result, failure } = await chrome.runtime.sendMessage({ action, options });
  if (failure) throw new Failure(failure.kind, failure.message);
  return result;
}

/** An `ask` for one action whose answers may overtake each other. Every caller gets the newest one. */
export function askingForNewest(action) {
  let newest;
  return async (options) => {
    newest = ask(action, options);
    for (let awaited; awaited !== newest; ) {
      awaited = newest;
      await awaited.catch(() => {});
    }
    return newest;
  };
}

/** Call this straight from a click, with no `await` before it: browsers show their prompt only then. */
export async function askWithPermission(action, options) {
  const allowed = chrome.permissions.request(NEEDS[action]);
  const wished = ask("wish", { action, options });
  const [granted] = await Promise.all([allowed, wished]);
  if (granted) return;
  await ask("dropWish");
  throw new Failure("denied");
}
