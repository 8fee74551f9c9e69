// The address says what the page shows: the crawl, the search, the filters and the page of the list.
// All of it is in the fragment, which no server or log sees.

import { acceptSecrets } from "./api.js";

/** As an object. A token or key in it is taken out of the address bar. */
export function readAddress() {
  const { token, key, ...fields } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  if (token !== undefined || key !== undefined) {
    acceptSecrets({ token, key });
    history.replaceState(null, "", addressOf(fields));
  }
  return fields;
}

export function addressOf(fields) {
  const given = Object.entries(fields).filter(([, value]) => value);
  return given.length ? `#${new URLSearchParams(given)}` : "./";
}

/** A step is one that Back returns from. Steps of the same `run`, as the letters of a search are, count as one. */
export function writeAddress(fields, { isStep = false, run = null } = {}) {
  const address = addressOf(fields);
  if (address === location.hash) return;
  const isNew = isStep && !(run && history.state?.run === run);
  history[isNew ? "pushState" : "replaceState"]({ run }, "", address);
}
