/**
 * Writes out the page as it is now, without anything that the user typed.
 * It runs inside the tab, so it can use nothing from outside its own body.
 */
export function capturePage() {
  const MAX_CHARACTERS = 5_000_000;
  const words = (text) => new Set(text.split(" "));
  // Only these are sent: pages copy what is typed into `value`, `data-*` and others.
  const ATTRIBUTES = words(
    "alt aria-hidden aria-label class content hidden href http-equiv id lang name property rel role style title",
  );
  const FRAME_ATTRIBUTES = words("src");
  const FIELD_ATTRIBUTES = words("type");
  const FIELDS = words("datalist input output select textarea");
  const FIELD_ROLES = words("combobox searchbox spinbutton textbox");
  const SENT_EMPTY = words("canvas iframe noembed noframes noscript script style svg template");
  const VOID = words("area base br col embed frame hr img input link meta source track wbr");

  const ENTITIES = { "&": "&amp;", "<": "&lt;", '"': "&quot;" };
  const escape = (text) => text.replace(/[&<"]/g, (character) => ENTITIES[character]);

  const isField = (element) =>
    FIELDS.has(element.localName) ||
    FIELD_ROLES.has(element.getAttribute("role")) ||
    element.isContentEditable === true;

  function openingTag(element, allowed) {
    const attributes = [...element.attributes]
      .filter(({ name }) => allowed.has(name))
      .map(({ name, value }) => ` ${name}="${escape(value)}"`);
    return `<${element.localName}${attributes.join("")}>`;
  }

  /** What is drawn inside an element, which for a web component is not its own children. */
  function shownChildren(element) {
    const slotted = element.localName === "slot" ? element.assignedNodes?.() : null;
    return slotted?.length ? slotted : (element.shadowRoot ?? element).childNodes;
  }

  let html = "<!doctype html>";
  // Nodes still to write, and closing tags. A stack, since pages nest deeper than calls can.
  const pending = document.documentElement ? [document.documentElement] : [];
  while (pending.length > 0 && html.length < MAX_CHARACTERS) {
    const next = pending.pop();
    if (typeof next === "string") {
      html += next;
    } else if (next.nodeType === Node.TEXT_NODE) {
      html += escape(next.data);
    } else if (next.nodeType === Node.ELEMENT_NODE) {
      const field = isField(next);
      const allowed = field ? FIELD_ATTRIBUTES : next.localName === "frame" ? FRAME_ATTRIBUTES : ATTRIBUTES;
      html += openingTag(next, allowed);
      if (VOID.has(next.localName)) continue;
      pending.push(`</${next.localName}>`);
      if (field || SENT_EMPTY.has(next.localName)) continue;
      for (const child of [...shownChildren(next)].reverse()) pending.push(child);
    }
  }

  const url = new URL(location.href);
  url.hash = url.username = url.password = "";
  return { url: url.href, html: html.slice(0, MAX_CHARACTERS), contentType: document.contentType };
}
