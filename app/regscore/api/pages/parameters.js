// From the form to the query parameters.

import { element, form } from "./dom.js";
import { entriesIn } from "./fields.js";
import { hasFile, mainFile, stemOf } from "./files.js";

export const LAYOUT_OPTIONS = ["sheet", "encoding", "separator", "decimal", "header"];
// With any of these, a file needs no column of point predictions.
const OTHER_PREDICTIONS = ["models", "y_lower", "quantiles", "samples"];

function filledFields() {
  const fields = [...new FormData(form)];
  return new URLSearchParams(fields.filter(([, value]) => typeof value === "string" && value));
}

/** The options that say how a table is written, by name. */
export function layoutOptions() {
  const fields = [...filledFields()];
  return Object.fromEntries(fields.filter(([name]) => LAYOUT_OPTIONS.includes(name)));
}

/** Marks the menus that the other choices cannot do without. */
export function markRequired() {
  const fields = filledFields();
  element("y_true").required = !hasFile("reference");
  element("y_pred").required = !OTHER_PREDICTIONS.some((name) => fields.has(name));
  element("time").required = fields.has("period");
}

/** The query of /report, from the form. `outline` is that of the main file. */
export function reportParameters(outline) {
  const parameters = filledFields();
  if (parameters.has("segments") && !parameters.has("features")) parameters.set("features", "*");
  for (const name of ["gates", "metrics"]) {
    setAll(parameters, name, entriesIn(parameters.get(name) ?? ""));
  }
  joinSumBy(parameters);
  gatherModels(parameters);
  if (hasFile("other-models")) compareFiles(parameters, outline);
  return parameters;
}

function setAll(parameters, name, values) {
  parameters.delete(name);
  for (const value of values) parameters.append(name, value);
}

/** Joins the menus of `sum_by` and the period into one slicing, such as shop*time:week. */
function joinSumBy(parameters) {
  const cuts = parameters.getAll("sum_by");
  if (parameters.has("period")) cuts.push(`time:${parameters.get("period")}`);
  parameters.delete("period");
  if (cuts.length) parameters.set("sum_by", cuts.join("*"));
}

/** Lists all models' columns in `models`. y_pred comes first, which makes it the baseline. */
function gatherModels(parameters) {
  if (!parameters.has("challenger") && !parameters.has("models")) return;
  const models = ["y_pred", "challenger", "models"].flatMap((name) => parameters.getAll(name));
  parameters.delete("y_pred");
  parameters.delete("challenger");
  setAll(parameters, "models", models);
}

/** Each file is a model that is named after it, and the main file is the baseline. */
function compareFiles(parameters, outline) {
  const name = stemOf(mainFile());
  if (!parameters.has("baseline")) parameters.set("baseline", name);
  // y_pred is not sent if the service would find that column by itself. Each other file may then
  // have its own name for it.
  if (parameters.get("y_pred") === (outline.y_pred ?? name)) parameters.delete("y_pred");
}
