// The search box and the filters. The form holds their state.

import { $ } from "./view.js";

const TYPING_MS = 250;
const HOUR_MS = 3_600_000;

const form = $("filters");
const listeners = [];
let timer;

export const onFiltersChanged = (listener) => listeners.push(listener);
export const chosen = (name) => form.elements[name].value;

/** As the server's query parameters. */
export function currentFilters() {
  const { hours, ...filters } = Object.fromEntries([...new FormData(form)].filter(([, value]) => value.trim()));
  return hours ? { ...filters, since: new Date(Date.now() - hours * HOUR_MS).toISOString() } : filters;
}

export const isFiltered = () => Object.keys(currentFilters()).length > 0;

export function resetFilters() {
  form.reset();
  for (const name of ["category", "language", "site"]) form.elements[name].length = 1;
  $("clear").hidden = true;
}

/** Options are only added, so that a live update does not disturb an open menu. */
export function offer(name, shares, labelOf = String) {
  const select = form.elements[name];
  const known = new Set([...select.options].map(({ value }) => value));
  for (const share of shares) if (!known.has(share.name)) select.add(new Option(labelOf(share.name), share.name));
}

export function toggle(name, value) {
  form.elements[name].value = chosen(name) === value ? "" : value;
  changed();
}

function changed() {
  clearTimeout(timer);
  $("clear").hidden = !isFiltered();
  for (const listener of listeners) listener();
}

form.addEventListener("input", ({ target }) => {
  clearTimeout(timer);
  timer = setTimeout(changed, target.name === "search" ? TYPING_MS : 0);
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  changed();
});
$("clear").addEventListener("click", () => {
  form.reset();
  form.elements.search.focus();
  changed();
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.closest("input, select, dialog")) return;
  event.preventDefault();
  form.elements.search.focus();
});
