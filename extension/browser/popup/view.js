// What the views share. Text is only ever set through textContent, so it stays text.

export const element = (id) => document.getElementById(id);

/** Sets an element's text, and hides it when there is none. */
export function setText(id, text) {
  element(id).textContent = text ?? "";
  element(id).hidden = !text;
}

export function showSection(id, state = id) {
  for (const section of document.querySelectorAll("main > section")) section.hidden = section.id !== id;
  document.body.dataset.state = state;
}
