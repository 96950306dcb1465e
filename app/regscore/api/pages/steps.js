// The steps from a file to its report: take the files, list their columns, make the report.

import { controlsNamed, element, form, reveal } from "./dom.js";
import { showFailure } from "./failures.js";
import { setMase, resetFields } from "./fields.js";
import * as files from "./files.js";
import { listsLoaded } from "./lists.js";
import { emptyMenus, offerColumns, offerSheets } from "./menus.js";
import { say, showAlert, showStatus } from "./messages.js";
import { outlineAll, outlineOf } from "./outlines.js";
import { layoutOptions, markRequired, reportParameters } from "./parameters.js";
import { hideReport, showReport } from "./report.js";
import { call, post } from "./service.js";

// Each kind of request has at most one in flight. A newer choice aborts it.
const inFlight = { file: null, columns: null, report: null };
let fileTaken = Promise.resolve(); // settles once the latest main file is in place
let columnsListed = Promise.resolve(null); // the latest result of `listColumns`
let mainOutline = null;
let wantsReport = false; // whether a report has been asked for since the main file was new

/** Aborts the request of this kind, and gives the signal for the next one. */
function restart(kind) {
  inFlight[kind]?.abort();
  inFlight[kind] = new AbortController();
  return inFlight[kind].signal;
}

/** The step's result; or null if it was aborted, or if it failed, which is then shown. */
async function attempt(signal, step) {
  try {
    return await step();
  } catch (error) {
    await listsLoaded; // The failure may point to a control that comes with these lists.
    if (!signal.aborted) await showFailure(error);
    return null;
  }
}

/**
 * Hides a report that no longer matches the choices, and gives the signal for the next report.
 * An alert stays, so that the user can read it while mending its cause.
 */
export function discardReport() {
  hideReport();
  showStatus("");
  return restart("report");
}

export async function takeExample() {
  const signal = restart("file");
  const text = await attempt(signal, () => call("pages/boston.csv", { signal }));
  if (text !== null) takeMainFile(new File([text], "boston.csv"), { isExample: true });
}

export function takeMainFile(file, { isExample = false } = {}) {
  fileTaken = replaceMainFile(file, isExample);
}

/** A new file resets the form. A mended copy of the last one keeps the choices and their report. */
async function replaceMainFile(file, isExample) {
  const signal = restart("file");
  restart("columns");
  discardReport();
  say("Reading the columns…");
  const isMended = !isExample && (await isLastFileMended(file, signal));
  if (signal.aborted) return;
  // What was said about another file, its decimal mark above all, would misread this one.
  if (!isMended) {
    resetFields();
    emptyMenus();
    files.removeOtherFiles();
  }
  wantsReport = isExample || (isMended && wantsReport);
  files.setMainFile(file);
  form.hidden = false;
  carryOn();
}

/** A file counts as a mended copy of the main file if it has the same name or the same columns. */
async function isLastFileMended(file, signal) {
  if (file.name === files.mainFile()?.name) return true;
  const layout = layoutOptions();
  // Columns that are only numbered show nothing of what a file is.
  if (!mainOutline || layout.header === "false") return false;
  const isShared = files.uploads().length > 1;
  const outline = await outlineOf(file, layout, { isShared, signal }).catch(() => null);
  return JSON.stringify(outline?.columns) === JSON.stringify(mainOutline.columns);
}

/** A file that comes again under the same name has been mended, so the report is tried again. */
export async function takeOtherFile(role, file) {
  await fileTaken;
  const isMended = files.uploads().some((old) => files.isUploadOf(old, role, file.name));
  files.addFile(role, file);
  afterOtherFilesChange(role);
  reveal(element(role));
  if (isMended) carryOn();
  else listColumns();
}

export function removeOtherFile(role, name) {
  files.removeFile(role, name);
  afterOtherFilesChange(role);
  if (role === "truth") {
    for (const control of controlsNamed("truth_id")) control.value = "";
  }
  listColumns();
}

function afterOtherFilesChange(role) {
  discardReport();
  if (role === "history") setMase(files.hasFile("history"));
}

/** Lists the columns, and makes the report if one is wanted and no chosen column is missing. */
export async function carryOn() {
  const makesReport = wantsReport;
  const listing = await listColumns();
  if (listing?.lost.length) {
    showAlert(`The file no longer has “${listing.lost.join("”, “")}”. Check the columns.`);
  } else if (listing && makesReport) {
    makeReport();
  }
}

/**
 * Fills the menus. Resolves to `{ lost }`, the chosen columns that the files no longer have.
 * Resolves to null if it failed or was aborted, or if the file is a JSON request.
 */
export function listColumns() {
  const signal = restart("columns");
  say("Reading the columns…");
  columnsListed = attempt(signal, () => fillMenus(signal));
  return columnsListed;
}

async function fillMenus(signal) {
  mainOutline = null;
  const outlining = outlineAll(files.uploads(), layoutOptions(), signal);
  const outlined = await outlining.catch(nullForJsonRequest);
  signal.throwIfAborted();
  element("key-form").hidden = true;
  if (outlined === null) {
    form.hidden = true;
    makeReport();
    return null;
  }
  mainOutline = outlined[0].outline;
  offerSheets(outlined);
  const lost = offerColumns(outlined);
  const unread = outlined.find(({ refusal }) => refusal);
  if (unread) throw unread.refusal;
  say(adviceOnFewColumns(mainOutline));
  return { lost };
}

/** JSON may be a table or a whole request. /columns answers 415 to a request. */
function nullForJsonRequest(error) {
  if (error.problem?.status === 415 && files.isJson(files.mainFile())) return null;
  throw error;
}

function adviceOnFewColumns({ columns, sheets }) {
  if (columns.length > 1) return "";
  if (sheets?.length > 1) return "This sheet has no table. Choose another “Sheet”.";
  if (sheets) return "The sheet has no table of two columns or more.";
  return (
    "Only one column was found. Under “More options”, set “Separator”, " +
    "or tick “Type the columns” for a log."
  );
}

export async function makeReport() {
  await fileTaken; // Until then, the form may be that of the last file.
  const signal = discardReport();
  wantsReport = true;
  const isRequest = form.hidden;
  if (!isRequest && !(await isFormReady(signal))) return;

  say("Making the report…");
  const uploads = files.uploads();
  const parameters = isRequest ? [] : reportParameters(mainOutline);
  const page = await attempt(signal, () => post("report", uploads, parameters, signal));
  if (page === null) return;
  showReport(page, files.stemOf(files.mainFile()));
  say("The report is ready.");
}

async function isFormReady(signal) {
  let listing = await columnsListed;
  if (!listing && !signal.aborted) listing = await listColumns();
  if (!listing || signal.aborted) return false;
  markRequired();
  for (const control of form.querySelectorAll("[name]:invalid")) reveal(control);
  return form.reportValidity();
}
