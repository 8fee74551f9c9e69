// The search box and the filters. The form holds their state, and the address a copy.

import { $, languageName } from "./view.js";

const TYPING_MS = 250;
const HOUR_MS = 3_600_000;
/** The filters whose options come from the crawl, each with how it names one. */
const OFFERED = { category: String, language: languageName, site: String };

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

/** As the address has them. */
export const filterFields = () => Object.fromEntries(new FormData(form));

export function setFilters(fields) {
  clearTimeout(timer);
  for (const control of form.querySelectorAll("[name]")) {
    const value = fields[control.name] ?? "";
    if (control.name in OFFERED && value) offer(control.name, [{ name: value }]);
    if (control.type === "checkbox") control.checked = value === control.value;
    else control.value = value;
    if (control.selectedIndex < 0) control.selectedIndex = 0;
  }
  $("clear").hidden = !isFiltered();
}

export const isFiltered = () => Object.keys(currentFilters()).length > 0;

/** Forgets the options of another crawl. */
export function resetFilters() {
  for (const name in OFFERED) form.elements[name].length = 1;
}

/** Options are only added, so that a live update does not disturb an open menu. */
export function offer(name, shares) {
  const select = form.elements[name];
  const known = new Set([...select.options].map(({ value }) => value));
  for (const share of shares) if (!known.has(share.name)) select.add(new Option(OFFERED[name](share.name), share.name));
}

export const countOffered = (name) => form.elements[name].length - 1;

export function toggle(name, value) {
  form.elements[name].value = chosen(name) === value ? "" : value;
  changed();
}

function changed(run = null) {
  clearTimeout(timer);
  $("clear").hidden = !isFiltered();
  for (const listener of listeners) listener(run);
}

form.addEventListener("input", ({ target }) => {
  clearTimeout(timer);
  timer = target.name === "search" ? setTimeout(changed, TYPING_MS, "typing") : setTimeout(changed);
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  changed("typing");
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
