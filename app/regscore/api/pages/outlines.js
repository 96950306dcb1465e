// Asks the service for the columns and the sheets of each file.
// One set of table options serves all the files, so each is read as /report would read it.

import { isJson } from "./files.js";
import { post, Refusal } from "./service.js";

const repliesByFile = new WeakMap();

/**
 * The uploads, each with its `outline`, or else with its `refusal`.
 * `layout` has the table options by name. A refusal of the main file is thrown.
 */
export async function outlineAll(uploads, layout, signal) {
  const isShared = uploads.length > 1;
  const outlined = [];
  for (const upload of uploads) {
    const mayBeSummary = upload.role === "reference" && isJson(upload.file);
    if (mayBeSummary) continue;
    try {
      const outline = await outlineOf(upload.file, layout, { isShared, signal });
      outlined.push({ ...upload, outline });
    } catch (error) {
      if (upload.role === "file" || !(error instanceof Refusal)) throw error;
      error.upload = upload;
      outlined.push({ ...upload, refusal: error });
    }
  }
  return outlined;
}

/**
 * A file's outline. That of a workbook also has `sheet`, which was read, and `likeliest`, which
 * seems to hold its table. The sheet that the user chose is read if the workbook has it.
 * `isShared` says that the table options serve other files too.
 */
export async function outlineOf(file, { sheet: chosen, ...layout }, { isShared, signal }) {
  const read = isShared ? readWithSharedOptions : readWhatApplies;
  const first = await read(file, layout, signal);
  if (!first.sheets) return first;

  const likeliest = first.sheet_with_table ?? first.sheets[0];
  const sheet = first.sheets.includes(chosen) ? chosen : likeliest;
  if (sheet === first.sheets[0]) return { ...first, sheet, likeliest };
  const other = await read(file, { ...layout, sheet }, signal);
  return { ...other, sheet, likeliest };
}

/** The encoding and the separator may be meant for another file, so it first tries without them. */
async function readWithSharedOptions(file, layout, signal) {
  const { encoding, separator, ...common } = layout;
  try {
    const outline = await readWhatApplies(file, common, signal);
    if (outline.columns.length > 1) return outline;
  } catch (error) {
    const hasMoreToTry = Boolean(encoding || separator);
    if (!hasMoreToTry || !(error instanceof Refusal)) throw error;
  }
  return readWhatApplies(file, layout, signal);
}

/** Leaves out the options that the file's format does not take. */
async function readWhatApplies(file, layout, signal) {
  try {
    return await readOnce(file, layout, signal);
  } catch (error) {
    if (error.problem?.code !== "inapplicable_option") throw error;
    const fewer = { ...layout };
    delete fewer[error.problem.field];
    return readWhatApplies(file, fewer, signal);
  }
}

/** A file may be large, so it is not sent again for the same answer. */
async function readOnce(file, layout, signal) {
  if (!repliesByFile.has(file)) repliesByFile.set(file, new Map());
  const replies = repliesByFile.get(file);
  const question = JSON.stringify(layout);
  if (!replies.has(question)) {
    replies.set(question, await post("columns", [{ part: "file", file }], layout, signal));
  }
  return JSON.parse(replies.get(question));
}
