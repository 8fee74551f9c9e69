// Building the page. Whatever comes from a crawl goes in as text.

export const $ = (id) => document.getElementById(id);

export function element(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

export function shape(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.filter(Boolean));
  return node;
}

/** Only an http or https URL becomes a link. */
export function link(url, text, attributes = {}) {
  if (!/^https?:\/\//i.test(url)) return element("span", { ...attributes, dir: "auto" }, text);
  return element("a", { ...attributes, dir: "auto", href: url, target: "_blank", rel: "noreferrer" }, text);
}

/** Text that is set again is read out again, and loses its selection. */
export function setText(id, text) {
  if ($(id).textContent !== text) $(id).textContent = text;
}

export function notify(id, text) {
  setText(id, text);
  $(id).hidden = !text;
}

const drawn = new WeakMap();

/** Redraws only if the data changed, and keeps the focus on the control with the same `data-key`. */
export function redraw(container, data, draw) {
  const fingerprint = JSON.stringify(data);
  if (drawn.get(container) === fingerprint) return;
  drawn.set(container, fingerprint);
  const key = container.contains(document.activeElement) && document.activeElement.dataset.key;
  container.replaceChildren(...draw());
  if (key) keyed(container, key)?.focus({ preventScroll: true });
}

export const keyed = (container, key) =>
  [...container.querySelectorAll("[data-key]")].find((node) => node.dataset.key === key);

export function bar(...shares) {
  const parts = shares.map((share) => {
    const part = element("span");
    part.style.width = `${100 * share}%`;
    return part;
  });
  return element("span", { class: "bar", "aria-hidden": "true" }, ...parts);
}

const LANGUAGES = new Intl.DisplayNames("en", { type: "language" });

export const languageName = (code) => (/^[a-z]{2,3}$/.test(code) ? LANGUAGES.of(code) : code);
export const number = (value) => value.toLocaleString("en");
export const percent = (share) => `${Math.round(100 * share)}%`;
/** Rounded down, so that a page under a line never seems to reach it. */
export const relevancePercent = (relevance) => `${Math.floor(100 * relevance + 1e-6)}%`;
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const shortUrl = (url) => url.replace(/^https?:\/\//, "").replace(/\/$/, "");
export const moment = (iso) => new Date(iso).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
