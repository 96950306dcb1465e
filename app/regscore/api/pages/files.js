// The chosen files. They are kept here, and their pickers are left empty, since a picker
// does not notice that a file is chosen a second time.

import { element, form, make } from "./dom.js";

/** A file's role is the id of its picker. It is sent as `part`, and the page calls it `noun`. */
export const ROLES = {
  file: { part: "file", noun: "the file" },
  truth: { part: "truth", noun: "the truth" },
  "other-models": { part: "file", noun: "another model" },
  history: { part: "history", noun: "the history" },
  reference: { part: "reference", noun: "the reference" },
};

let chosen = []; // the main file first

/** The chosen files, each as an object with its `file`, its `role` and its `part`. */
export const uploads = () => [...chosen];
export const mainFile = () => chosen[0]?.file;
export const hasFile = (role) => chosen.some((upload) => upload.role === role);
export const isUploadOf = (upload, role, name) => upload.role === role && upload.file.name === name;
export const isJson = (file) => file.name.toLowerCase().endsWith(".json");
export const stemOf = (file) => file.name.replace(/\.[^.]*$/, "");

export function setMainFile(file) {
  chosen[0] = { file, role: "file", part: "file" };
  element("file-name").textContent = file.name;
}

/** A file replaces the last one of its role. Among other models, only one of the same name. */
export function addFile(role, file) {
  if (role === "other-models") {
    chosen = chosen.filter((old) => !isUploadOf(old, role, file.name));
  } else {
    chosen = chosen.filter((old) => old.role !== role);
  }
  chosen.push({ file, role, part: ROLES[role].part });
  listOtherFiles();
}

export function removeFile(role, name) {
  chosen = chosen.filter((old) => !isUploadOf(old, role, name));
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
