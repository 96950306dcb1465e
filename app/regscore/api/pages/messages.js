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

/** Each way out becomes a button. It has a `label`, and a function `follow` for the click. */
export function showAlert(text, waysOut = []) {
  showStatus("");
  element("error").textContent = text;
  element("ways-out").replaceChildren(...waysOut.map(buttonFor));
}

/** Moves the focus to the alert, so that the next Tab reaches its buttons. */
export function focusAlert() {
  element("alert").focus({ preventScroll: true });
  element("alert").scrollIntoView({ block: "nearest" });
}

export function buttonFor({ label, follow }) {
  return make("button", { type: "button", textContent: label, onclick: follow });
}
