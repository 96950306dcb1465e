import {
  addDeclaredFields,
  followHistory,
  growList,
  listMetrics,
  offerColumns,
  offerSheets,
  resetFields,
  reveal,
  showWhatCanBeRemoved,
  typeColumns,
} from "./fields.js";
import { reworded } from "./wording.js";

const element = (id) => document.getElementById(id);
const form = element("choices");
const frame = element("report");
const LAYOUT_OPTIONS = ["sheet", "encoding", "separator", "decimal", "header"];
const ONE_COLUMN = "Only one column was found. Under “More options”, set “Separator”, or tick “Type the columns” for a log.";

let file = null;
let isJsonRequest = false;
let fileChosen = Promise.resolve();
let columnsListed = Promise.resolve(false);
let wantsReport = false;
let lostColumns = [];
let ownColumns = null; // of the main file, as JSON
// Each kind of request has at most one in flight. A newer choice aborts it, so its reply is never shown.
const inFlight = { example: null, columns: null, report: null };

function restart(kind) {
  inFlight[kind]?.abort();
  inFlight[kind] = new AbortController();
  return inFlight[kind].signal;
}

function say(status, error = "") {
  // A page that got shorter would scroll, and move a control away in the middle of a click.
  document.body.style.minHeight = `${scrollY + innerHeight}px`;
  element("status").textContent = status;
  element("error").textContent = error;
}

/** A report that no longer matches the choices must not stay on show. A refusal stays while its mending is typed. */
function discardReport() {
  element("result").hidden = true;
  say("", element("error").textContent);
  return restart("report");
}

/** The reply's text; or null, when the request was aborted or failed. A failure is passed to `onRefusal`. */
async function call(address, options, onRefusal = showRefusal) {
  try {
    const reply = await fetch(address, options);
    const text = await reply.text();
    options.signal.throwIfAborted();
    element("key-form").hidden = reply.status !== 401;
    if (reply.ok) return text;
    onRefusal(reply, text);
  } catch (error) {
    if (options.signal.aborted) return null;
    say("", `The request failed (${error.message}). Check the connection; if the file has changed, choose it again.`);
  }
  return null;
}

function showRefusal(reply, text, movesFocus = true) {
  if (reply.status === 401) {
    say("", element("key").value ? "That API key was not accepted." : "This service needs its API key.");
    element("key").focus();
    return;
  }
  // A proxy in between may answer with a page of its own.
  const isProblem = reply.headers.get("Content-Type")?.startsWith("application/problem+json");
  const problem = isProblem ? JSON.parse(text) : { detail: `The server answered ${reply.status} ${reply.statusText}` };
  // A JSON request holds its own options, under the names that the refusal uses.
  const { text: message, control } = isJsonRequest ? { text: problem.detail } : reworded(problem, form);
  say("", message);
  reveal(control);
  if (!movesFocus) return;
  control?.focus();
  (control ?? element("error")).scrollIntoView({ block: control ? "center" : "nearest" });
}

function upload(route, files, parameters, signal, onRefusal) {
  const body = new FormData();
  for (const [part, each] of files) body.append(part, each);
  // A header holds bytes: fetch throws on a character such as a pasted dash.
  const key = String.fromCharCode(...new TextEncoder().encode(element("key").value.trim()));
  const headers = key ? { Authorization: `Bearer ${key}` } : {};
  return call(`${route}?${new URLSearchParams(parameters)}`, { method: "POST", body, headers, signal }, onRefusal);
}

const filledFields = () => [...new FormData(form)].filter(([, value]) => typeof value === "string" && value !== "");
const layoutFields = () => filledFields().filter(([name]) => LAYOUT_OPTIONS.includes(name));
const chosenFiles = () => [["file", file], ...[...new FormData(form)].filter(([, value]) => value.name)];

function reportParameters() {
  const fields = filledFields();
  const has = (wanted) => fields.some(([name]) => name === wanted);
  const hasModels = has("challenger") || has("models");
  if (has("segments") && !has("features")) fields.push(["features", "*"]);
  return fields.flatMap(([name, value]) => {
    if (name === "gates" || name === "metrics") {
      // No name starts with a digit, so such a comma is inside a number, for the service to speak of.
      const parts = value.split(/,(?!\d)/).map((part) => part.trim());
      return parts.filter(Boolean).map((part) => [name, part]);
    }
    // The predictions come first in the form, which makes them the baseline.
    const isModel = hasModels && (name === "y_pred" || name === "challenger");
    return [[isModel ? "models" : name, value]];
  });
}

/** JSON may be a table or a whole request. The service tells them apart: a request has no columns. */
function noticeJsonRequest(reply, text) {
  isJsonRequest = reply.status === 415 && file.name.toLowerCase().endsWith(".json");
  form.hidden = isJsonRequest;
  if (isJsonRequest) makeReport();
  // Someone who has moved on to the next table option is left to type.
  else showRefusal(reply, text, !element("layout").contains(document.activeElement));
}

async function readOutlines(signal) {
  const layout = layoutFields();
  ownColumns = null;
  const text = await upload("columns", [["file", file]], layout, signal, noticeJsonRequest);
  if (text === null) return false;
  const outline = JSON.parse(text);
  if (offerSheets(form, outline)) return readOutlines(signal);
  ownColumns = JSON.stringify(outline.columns);
  const truth = form.elements.truth.files[0];
  if (truth) {
    // The table options may not suit this file. If it cannot be read at all, the report's refusal says why.
    const outlineOfTruth = (options) => upload("columns", [["file", truth]], options, signal, () => {});
    const own = JSON.parse((await outlineOfTruth(layout)) ?? (await outlineOfTruth([])));
    if (signal.aborted) return false;
    outline.columns.push(...(own?.columns ?? []));
    outline.y_true = own?.y_true ?? outline.y_true;
  }
  lostColumns = offerColumns(form, outline);
  say(outline.columns.length === 1 ? ONE_COLUMN : "");
  return true;
}

function listColumns() {
  say("Reading the columns…");
  columnsListed = readOutlines(restart("columns"));
  return columnsListed;
}

async function makeReport() {
  const signal = discardReport();
  wantsReport = true;
  if (!isJsonRequest) {
    const listed = (await columnsListed) || (!signal.aborted && (await listColumns()));
    if (!listed || signal.aborted || !form.reportValidity()) return;
  }
  say("Making the report…");
  const page = await upload("report", chosenFiles(), isJsonRequest ? [] : reportParameters(), signal);
  if (page !== null) showReport(page);
}

function showReport(page) {
  const link = element("download");
  URL.revokeObjectURL(link.href);
  link.href = URL.createObjectURL(new Blob([page], { type: "text/html" }));
  link.download = `${file.name.replace(/\.[^.]*$/, "")}-report.html`;
  frame.srcdoc = page;
  element("result").hidden = false;
  say("The report is ready.");
}

/** Columns that are only numbered show nothing of what a file is. */
async function hasTheSameColumns(chosen, signal) {
  if (!ownColumns || form.elements.header.checked) return false;
  const text = await upload("columns", [["file", chosen]], layoutFields(), signal, () => {});
  return text !== null && JSON.stringify(JSON.parse(text).columns) === ownColumns;
}

/** A file of the same name or columns is taken for the last one, mended: it keeps the choices, and gets its report. */
async function choose(chosen, { isExample = false } = {}) {
  for (const kind in inFlight) restart(kind);
  discardReport();
  say("Reading the columns…");
  const signal = inFlight.columns.signal;
  const isMended = !isExample && (chosen.name === file?.name || (await hasTheSameColumns(chosen, signal)));
  if (signal.aborted) return;
  // What was said about another file, its decimal mark above all, would misread this one.
  if (!isMended) resetFields(form);
  wantsReport = isExample || (isMended && wantsReport);
  file = chosen;
  element("file-name").textContent = file.name;
  isJsonRequest = form.hidden = false;
  await carryOn();
}

/** Goes as far as the user has asked, but not to a report that would leave out a column that they chose. */
async function carryOn() {
  const makesReport = wantsReport;
  if (!(await listColumns())) return;
  if (lostColumns.length) say("", `The file no longer has “${lostColumns.join("”, “")}”. Check the columns.`);
  else if (makesReport) makeReport();
}

element("file").addEventListener("change", ({ target }) => {
  if (target.files.length) fileChosen = choose(target.files[0]);
  target.value = ""; // so that choosing the same file again, once mended, counts as a change
});

element("example").addEventListener("click", async () => {
  const text = await call("pages/boston.csv", { signal: restart("example") });
  if (text !== null) choose(new File([text], "boston.csv"), { isExample: true });
});

document.addEventListener("dragover", (event) => {
  if (event.dataTransfer.types.includes("Files")) event.preventDefault();
});

document.addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length || event.target.matches?.("#choices [type=file]")) return;
  event.preventDefault();
  fileChosen = choose(event.dataTransfer.files[0]);
});

form.addEventListener("input", ({ target }) => {
  growList(target);
  discardReport();
});

form.addEventListener("change", ({ target }) => {
  say("");
  showWhatCanBeRemoved(form);
  if (target.name === "history") followHistory(form);
  if (target.id === "typed") typeColumns(form, target.checked);
  if (target.id === "typed" || ["truth", ...LAYOUT_OPTIONS].includes(target.name)) listColumns();
});

form.addEventListener("click", ({ target }) => {
  if (!target.dataset.removes) return;
  const input = form.elements[target.dataset.removes];
  input.value = "";
  input.focus();
  for (const type of ["input", "change"]) input.dispatchEvent(new Event(type, { bubbles: true }));
});

fetch("openapi.json")
  .then((reply) => reply.json())
  .then(({ paths }) => addDeclaredFields(form, paths["/report"].post))
  .catch(() => (element("other-options").textContent = "The list of options did not load. Reload the page."));

fetch("catalog")
  .then((reply) => reply.json())
  .then((catalog) => listMetrics(element("metric-list"), catalog))
  .catch(() => (element("metric-list").textContent = "The list of metrics did not load. Reload the page."));

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  await fileChosen; // until then, the form may be that of the last file
  makeReport();
});

element("key-form").addEventListener("submit", (event) => {
  event.preventDefault();
  carryOn();
});

// The frame grows to its content, so that the page has one scroll bar.
const fitFrame = () => (frame.style.height = `${frame.contentDocument.documentElement.offsetHeight + 2}px`);
window.addEventListener("resize", fitFrame);
frame.addEventListener("load", () => {
  fitFrame();
  element("result").focus({ preventScroll: true });
  element("result").scrollIntoView();
});
