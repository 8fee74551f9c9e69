// A button with `aria-controls` opens its panel, and closes any other.

import { element } from "./view.js";

const buttons = document.querySelectorAll("button[aria-controls]");

export function setUpPanels() {
  for (const button of buttons) {
    button.addEventListener("click", () => {
      const panel = element(button.getAttribute("aria-controls"));
      openPanel(panel.hidden ? panel.id : null);
      if (!panel.hidden) [...panel.querySelectorAll("input")].find((field) => field.checkVisibility())?.focus();
    });
  }
}

export function openPanel(id) {
  for (const button of buttons) {
    const panel = element(button.getAttribute("aria-controls"));
    panel.hidden = panel.id !== id;
    button.setAttribute("aria-expanded", !panel.hidden);
  }
}
