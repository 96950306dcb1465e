// The chosen files. They are kept here, and their pickers are left empty, since a picker
// does not notice that a file is chosen a second time.

import { element, form, make } from "./dom.js";

/** By the id of its picker: the part that a file is sent as, and what the page calls it. */
export const ROLES = {
  file: { part: "file", noun: "the file" },
  truth: { part: "truth", noun: "the truth" },
  "other-models": { part: "file", noun: "another model" },
  history: { part: "history", noun: "the history" },
  reference: { part: "reference", noun: "the reference" },
};

let chosen = []; // the main file first

/** Each has its `file`, its `role` and its `part`. */
export const uploads = () => [...chosen];
export const mainFile = () => chosen[0]?.file;
export const hasFile = (role) => chosen.some((upload) => upload.role === role);
export const isJson = (file) => file.name.toLowerCase().endsWith(".json");
export const stemOf = (file) => file.name.replace(/\.[^.]*$/, "");

export function setMainFile(file) {
  chosen[0] = { file, role: "file", part: "file" };
  element("file-name").textContent = file.name;
}

/** It takes the place of the one before it. Models are many, so there the name must match too. */
export function addFile(role, file) {
  const isReplaced = (old) => role !== "other-models" || old.file.name === file.name;
  chosen = chosen.filter((old) => old.role !== role || !isReplaced(old));
  chosen.push({ file, role, part: ROLES[role].part });
  listOtherFiles();
}

export function removeFile(role, name) {
  chosen = chosen.filter((old) => old.role !== role || old.file.name !== name);
  listOtherFiles();
}

export function removeOtherFiles() {
  chosen = chosen.slice(0, 1);
  listOtherFiles();
}

function listOtherFiles() {
  for (const list of form.querySelectorAll("[data-lists]")) {
    const own = chosen.filter(({ role }) => role === list.dataset.lists);
    list.replaceChildren(...own.map(entryOf));
  }
}

function entryOf({ file, role }) {
  const remove = make("button", { type: "button", className: "small", textContent: "Remove" });
  remove.ariaLabel = `Remove ${ROLES[role].noun}: ${file.name}`;
  Object.assign(remove.dataset, { removes: role, fileName: file.name });
  const entry = make("span", { className: "chosen-file" });
  entry.append(make("bdi", { textContent: file.name }), remove);
  return entry;
}

/** A browser will not read a file that was saved, moved or deleted after it was chosen. */
export async function firstUnreadable() {
  for (const upload of chosen) {
    try {
      await upload.file.slice(0, 1).arrayBuffer();
    } catch {
      return upload;
    }
  }
  return null;
}
