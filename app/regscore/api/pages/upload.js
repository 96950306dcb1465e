// The upload page: ties each thing that the user does to its step.

import { element, form } from "./dom.js";
import { growList } from "./fields.js";
import { nameChosenSheet, typeColumns } from "./menus.js";
import { say } from "./messages.js";
import { LAYOUT_OPTIONS } from "./parameters.js";
import { askAbout } from "./spare-files.js";
import * as steps from "./steps.js";

/** Takes the files that were chosen with a picker, or dropped on its field. */
function receive(picker, files) {
  if (!files.length) return;
  const role = picker.id;
  const nTaken = role === "other-models" ? files.length : 1;
  const spare = files.slice(nTaken);
  for (const file of files.slice(0, nTaken)) {
    if (role === "file") steps.takeMainFile(file);
    else steps.takeOtherFile(role, file);
  }
  // A new main file also clears the questions about earlier spare files.
  if (role === "file" || spare.length) askAbout(spare, steps.takeOtherFile);
}

for (const picker of document.querySelectorAll("[type=file]")) {
  picker.addEventListener("change", () => {
    receive(picker, [...picker.files]);
    picker.value = ""; // so that choosing the same file again, once mended, counts as a change
  });
}

document.addEventListener("dragover", (event) => {
  if (event.dataTransfer.types.includes("Files")) event.preventDefault();
});

document.addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  const picker = event.target.closest(".file-field")?.querySelector("[type=file]");
  receive(picker ?? element("file"), [...event.dataTransfer.files]);
});

element("example").addEventListener("click", () => {
  askAbout([]); // This clears the questions about spare files.
  steps.takeExample();
});

form.addEventListener("input", ({ target }) => {
  growList(target);
  steps.discardReport();
});

form.addEventListener("change", ({ target }) => {
  if (target.type === "file") return;
  say("");
  if (target.id === "sheet") nameChosenSheet();
  if (target.id === "typed") typeColumns(target.checked);
  if (target.id === "typed" || LAYOUT_OPTIONS.includes(target.name)) steps.listColumns();
});

form.addEventListener("click", ({ target }) => {
  const { removes: role, fileName } = target.dataset;
  if (!role) return;
  steps.removeOtherFile(role, fileName);
  element(role).focus();
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  steps.makeReport();
});

element("key-form").addEventListener("submit", (event) => {
  event.preventDefault();
  steps.carryOn();
});
