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

export function onSubmit(id, handle) {
  element(id).addEventListener("submit", (event) => {
    event.preventDefault();
    handle(event.target.elements);
  });
}

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export function fill(bar, share) {
  bar.firstElementChild.style.width = `${Math.min(share, 1) * 100}%`;
}

export function sentence(text) {
  return text.replace(/^./, (first) => first.toUpperCase()).replace(/[^.]$/, "$&.");
}

/** Hides a button, and hands on the keyboard's focus if it had it. */
export function setShown(id, shown, heirId) {
  if (!shown && document.activeElement === element(id)) element(heirId).focus();
  element(id).hidden = !shown;
}

/** Sets a status line, which is never hidden: screen readers announce only changes to what is there. */
export function say(id, text) {
  // The same words again would be read out again.
  if (element(id).textContent !== text) element(id).textContent = text;
}

const drawn = new Map();

/** Redraws a list only if its data changed. If the keyboard's focus was in it, that goes to the heir. */
export function redraw(id, data, draw, heirId) {
  if (drawn.get(id) === JSON.stringify(data)) return;
  drawn.set(id, JSON.stringify(data));
  if (element(id).contains(document.activeElement)) element(heirId).focus();
  element(id).replaceChildren(...draw());
}

/** The second click of a double click, and a held Enter, would press whatever the first had put there. */
export function ignoreRepeatedPresses() {
  const ignore = (event, isRepeated) => {
    if (!isRepeated || !event.target.closest("button")) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("click", (event) => ignore(event, event.detail > 1), true);
  addEventListener("keydown", (event) => ignore(event, event.repeat && event.key === "Enter"), true);
}
