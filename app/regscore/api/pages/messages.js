// What the page says: its status, and an alert with buttons that lead on.

import { element, make } from "./dom.js";

export function showStatus(text) {
  // A page that got shorter would scroll, and move a control away in the middle of a click.
  document.body.style.minHeight = `${scrollY + innerHeight}px`;
  element("status").textContent = text;
}

/** Shows a status in place of any alert. */
export function say(text) {
  showAlert("");
  showStatus(text);
}

/** Each way out has a `label`, and a function `follow`. */
export function showAlert(text, waysOut = []) {
  showStatus("");
  element("error").textContent = text;
  element("ways-out").replaceChildren(...waysOut.map(buttonFor));
}

/** From there, the next Tab reaches the ways out. */
export function focusAlert() {
  element("alert").focus({ preventScroll: true });
  element("alert").scrollIntoView({ block: "nearest" });
}

export function buttonFor({ label, follow }) {
  return make("button", { type: "button", textContent: label, onclick: follow });
}
