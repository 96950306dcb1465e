"use strict";

const element = (id) => document.getElementById(id);
const form = element("choices");
const frame = element("report");
const LAYOUT_OPTIONS = ["sheet", "encoding", "separator", "decimal", "header"];

let file = null;
let columnsListed = Promise.resolve(false);
let retryWithKey = null;
// Each kind of request has at most one in flight. A newer choice aborts it, so its reply is never shown.
const inFlight = { example: null, columns: null, report: null };

function restart(kind) {
  inFlight[kind]?.abort();
  inFlight[kind] = new AbortController();
  return inFlight[kind].signal;
}

const isJsonRequest = () => file.name.toLowerCase().endsWith(".json");

function say(status, error = "") {
  element("status").textContent = status;
  element("error").textContent = error;
  if (error) element("error").scrollIntoView({ block: "nearest" });
}

/** A report that no longer matches the choices must not stay on show. */
function discardReport() {
  element("result").hidden = true;
  say("");
  return restart("report");
}

/** The reply's text; or null, when the request was aborted or its failure has been shown. */
async function call(address, options, retry) {
  try {
    const reply = await fetch(address, options);
    const text = await reply.text();
    options.signal.throwIfAborted();
    element("key-form").hidden = reply.status !== 401;
    if (reply.ok) return text;
    showRefusal(reply, text, retry);
  } catch (error) {
    if (options.signal.aborted) return null;
    say("", `The request failed (${error.message}). Check the connection; if the file has changed, choose it again.`);
  }
  return null;
}

function showRefusal(reply, text, retry) {
  // A proxy in between may answer with a page of its own.
  const isProblem = reply.headers.get("Content-Type")?.startsWith("application/problem+json");
  const detail = isProblem ? JSON.parse(text).detail : `The server answered ${reply.status} ${reply.statusText}`;
  if (reply.status === 401) {
    say("", element("key").value ? "That API key was not accepted." : "This service needs its API key.");
    retryWithKey = retry;
    element("key").focus();
    return;
  }
  say("", detail);
  if (LAYOUT_OPTIONS.some((option) => detail.includes(option))) element("layout").open = true;
}

function upload(route, parameters, signal, retry) {
  const body = new FormData();
  body.append("file", file);
  const key = element("key").value.trim();
  const headers = key ? { Authorization: `Bearer ${key}` } : {};
  return call(`${route}?${new URLSearchParams(parameters)}`, { method: "POST", body, headers, signal }, retry);
}

const filledFields = () => [...new FormData(form)].filter(([, value]) => value !== "");

function reportParameters() {
  const challenger = form.elements.challenger.value;
  return filledFields().flatMap(([name, value]) => {
    if (name === "gates" || name === "metrics") {
      const parts = value.split(",").map((part) => part.trim());
      return parts.filter(Boolean).map((part) => [name, part]);
    }
    // The predictions come first in the form, which makes them the baseline.
    const isModel = challenger && (name === "y_pred" || name === "challenger");
    return [[isModel ? "models" : name, value]];
  });
}

function offerColumns(outline) {
  const columns = outline.columns.filter(Boolean);
  for (const menu of element("columns").elements) {
    const chosen = columns.includes(menu.value) ? menu.value : (outline[menu.name] ?? "");
    menu.replaceChildren(new Option(menu.required ? "Choose a column" : "None", ""));
    for (const column of columns) menu.add(new Option(column, column));
    menu.value = chosen;
  }
  const sheets = outline.sheets ?? [];
  element("sheets").replaceChildren(...sheets.map((sheet) => new Option(sheet, sheet)));
  element("sheet-names").textContent = sheets.length ? `This workbook has: ${sheets.join(", ")}` : "";
  if (sheets.length > 1) element("layout").open = true;
}

function listColumns() {
  say("Reading the columns…");
  const layout = filledFields().filter(([name]) => LAYOUT_OPTIONS.includes(name));
  columnsListed = upload("columns", layout, restart("columns"), listColumns).then((text) => {
    if (text === null) return false;
    offerColumns(JSON.parse(text));
    say("");
    return true;
  });
  return columnsListed;
}

async function makeReport() {
  const signal = discardReport();
  if (!isJsonRequest()) {
    const listed = (await columnsListed) || (!signal.aborted && (await listColumns()));
    if (!listed || signal.aborted || !form.reportValidity()) return;
  }
  say("Making the report…");
  const page = await upload("report", isJsonRequest() ? [] : reportParameters(), signal, makeReport);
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

function choose(chosen) {
  for (const kind in inFlight) restart(kind);
  discardReport();
  file = chosen;
  element("file-name").textContent = file.name;
  // What was said about the last file, its decimal mark above all, would misread this one.
  form.reset();
  offerColumns({ columns: [] });
  form.hidden = isJsonRequest();
  return isJsonRequest() ? makeReport() : listColumns();
}

element("file").addEventListener("change", ({ target }) => {
  if (target.files.length) choose(target.files[0]);
  target.value = ""; // so that choosing the same file again, once mended, counts as a change
});

element("example").addEventListener("click", async () => {
  const text = await call("pages/boston.csv", { signal: restart("example") });
  if (text !== null && (await choose(new File([text], "boston.csv")))) makeReport();
});

document.addEventListener("dragover", (event) => {
  if (event.dataTransfer.types.includes("Files")) event.preventDefault();
});

document.addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  choose(event.dataTransfer.files[0]);
});

form.addEventListener("input", discardReport);
element("layout").addEventListener("change", listColumns);

form.addEventListener("submit", (event) => {
  event.preventDefault();
  makeReport();
});

element("key-form").addEventListener("submit", (event) => {
  event.preventDefault();
  retryWithKey();
});

// The frame grows to its content, so that the page has one scroll bar.
const fitFrame = () => (frame.style.height = `${frame.contentDocument.documentElement.offsetHeight + 2}px`);
window.addEventListener("resize", fitFrame);
frame.addEventListener("load", () => {
  fitFrame();
  element("result").scrollIntoView();
});
