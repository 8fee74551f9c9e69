/**
 * Writes out the page as it is now, without anything that the user typed.
 * It runs inside the tab, so it can use nothing from outside its own body.
 */
export function capturePage() {
  const MAX_CHARACTERS = 5_000_000;
  const LEAST_SHOWN = 200;
  const words = (text) => new Set(text.split(" "));
  // Only these are sent: pages copy what is typed into `value`, `data-*` and others.
  const ATTRIBUTES = words(
    "alt aria-hidden aria-label class content hidden href http-equiv id lang name property rel role style title",
  );
  const FRAME_ATTRIBUTES = words("src");
  const FIELD_ATTRIBUTES = words("type");
  const FIELDS = words("datalist input output select textarea");
  const FIELD_ROLES = words("combobox searchbox spinbutton textbox");
  // These draw what is typed as ordinary text, beside a hidden field.
  const CODE_EDITORS = words("CodeMirror ace_editor monaco-editor");
  const SENT_EMPTY = words("canvas iframe noembed noframes noscript script style svg template");
  const NEVER_SHOWN = words("base body head html link meta script title");
  const VOID = words("area base br col embed frame hr img input link meta source track wbr");

  const ENTITIES = { "&": "&amp;", "<": "&lt;", '"': "&quot;" };
  const escape = (text) => text.replace(/[&<"]/g, (character) => ENTITIES[character]);

  // A form's fields hide its properties: <input name="attributes"> replaces form.attributes.
  const get = (node, property) =>
    node instanceof HTMLFormElement ? Reflect.get(HTMLFormElement.prototype, property, node) : node[property];

  const isField = (element, tag) =>
    FIELDS.has(tag) ||
    get(element, "isContentEditable") === true ||
    (get(element, "role") ?? "").toLowerCase().split(/\s+/).some((role) => FIELD_ROLES.has(role)) ||
    [...get(element, "classList")].some((name) => CODE_EDITORS.has(name));

  function openingTag(element, tag, allowed) {
    const attributes = [...get(element, "attributes")]
      .filter(({ name }) => allowed.has(name))
      .map(({ name, value }) => ` ${name}="${escape(value)}"`);
    return `<${tag}${attributes.join("")}>`;
  }

  /** What is drawn inside an element, which for a web component is not its own children. */
  function shownChildren(element, tag) {
    const slotted = tag === "slot" ? element.assignedNodes?.() : null;
    return slotted?.length ? slotted : get(get(element, "shadowRoot") ?? element, "childNodes");
  }

  const [body, target] = ["body", ":target"].map((selector) => Document.prototype.querySelector.call(document, selector));
  const shownLength = (element) => (element ? (get(element, "innerText") ?? "").length : 0);
  // The fragment may hold secrets, so all that is told is whether it names a view of an app, and no place in a text.
  const place = location.hash.slice(1);
  const isPlace = ["", "top"].includes(place) || (target && 2 * shownLength(target) < shownLength(body));
  const isView = /^[/!]/.test(place) || !isPlace;
  // An app keeps its other views in the page. A page that shows next to nothing may be withholding its text.
  const dropsHidden = isView || shownLength(body) >= LEAST_SHOWN;
  const isHidden = (element) =>
    !Element.prototype.checkVisibility.call(element) && getComputedStyle(element).display === "none";

  let html = "<!doctype html>";
  // Nodes still to write, and closing tags. A stack, since pages nest deeper than calls can.
  const pending = document.documentElement ? [document.documentElement] : [];
  while (pending.length > 0 && html.length < MAX_CHARACTERS) {
    const next = pending.pop();
    if (typeof next === "string") {
      html += next;
    } else if (get(next, "nodeType") === Node.TEXT_NODE) {
      html += escape(next.data);
    } else if (get(next, "nodeType") === Node.ELEMENT_NODE) {
      const tag = get(next, "localName");
      if (dropsHidden && !NEVER_SHOWN.has(tag) && isHidden(next)) continue;
      const field = isField(next, tag);
      html += openingTag(next, tag, field ? FIELD_ATTRIBUTES : tag === "frame" ? FRAME_ATTRIBUTES : ATTRIBUTES);
      if (VOID.has(tag)) continue;
      pending.push(`</${tag}>`);
      if (field || SENT_EMPTY.has(tag)) continue;
      for (const child of [...shownChildren(next, tag)].reverse()) pending.push(child);
    }
  }

  const url = new URL(location.href);
  url.hash = url.username = url.password = "";
  return { url: url.href, html: html.slice(0, MAX_CHARACTERS), isView, contentType: document.contentType };
}
