// The form's controls. Those that index.html lacks are made from the OpenAPI description
// of /report.

import { element, form, make } from "./dom.js";

function textInput(properties) {
  return make("input", { spellcheck: false, ...properties });
}

/** A box to type in, which suggests the names of the files' columns. */
export function columnInput(properties) {
  const input = textInput(properties);
  input.setAttribute("list", "column-names");
  return input;
}

/**
 * Adds a field for each of the operation's parameters that the form lacks.
 * A field goes to the section whose `data-fields` names it, or else among the other options.
 */
export function addDeclaredFields(operation) {
  const absent = operation.parameters.filter(({ name }) => !form.elements[name]);
  const fields = new Map(absent.map((parameter) => [parameter.name, fieldOf(parameter)]));
  for (const section of form.querySelectorAll("[data-fields]")) {
    for (const name of section.dataset.fields.split(" ")) {
      if (fields.has(name)) section.append(fields.get(name));
      fields.delete(name);
    }
  }
  element("other-options").append(...fields.values());
}

/** A control with its hint. Its label is the API's name, which refusals and the docs use. */
function fieldOf(parameter) {
  const id = `field-${parameter.name}`;
  const label = make("label", { htmlFor: id, textContent: parameter.name });
  const meaning = parameter["x-meaning"].replaceAll("`", "");
  const hint = make("span", { id: `${id}-hint`, className: "hint", textContent: meaning });
  const control = controlOf(parameter);
  control.id = id;
  control.setAttribute("aria-describedby", hint.id);

  const field = make("p");
  field.append(label, control, hint);
  return field;
}

function controlOf({ name, schema, "x-names-columns": namesColumns }) {
  const choices = schema.type === "boolean" ? ["true", "false"] : schema.enum;
  if (choices) {
    const menu = make("select", { name });
    menu.append(new Option("Default", ""), ...choices.map((choice) => new Option(choice, choice)));
    return menu;
  }
  const input = namesColumns ? columnInput({ name }) : textInput({ name });
  if (schema.type === "array") input.dataset.list = "";
  return input;
}

/**
 * Adds an empty control once the last control of a list is filled.
 * Each entry has a control of its own, since a column's name may hold a comma.
 */
export function growList(control) {
  const isList = "list" in control.dataset;
  const isLast = control.nextElementSibling?.name !== control.name;
  if (!isList || !isLast || !control.value) return;
  const next = control.cloneNode(true);
  next.value = "";
  next.className = "further";
  next.removeAttribute("id");
  next.ariaLabel = `Another ${control.dataset.list || control.name}`;
  control.after(next);
}

export function resetFields() {
  for (const control of form.querySelectorAll(".further")) control.remove();
  form.reset();
}

/** The entries of the box of gates or of metrics. */
export function entriesIn(text) {
  // No name starts with a digit, so a comma before one is inside a number, as in mae<1,5.
  // That entry stays whole, and the service says what is wrong with it.
  const entries = text.split(/,(?!\d)/).map((entry) => entry.trim());
  return entries.filter(Boolean);
}

/** Asks for MASE exactly when there is a history: MASE needs one, and little else does. */
export function setMase(hasHistory) {
  const box = element("metrics");
  const metrics = entriesIn(box.value).filter((name) => name.toLowerCase() !== "mase");
  if (hasHistory) metrics.unshift("mase");
  box.value = metrics.join(", ");
}

export function listMetrics(catalog) {
  for (const { name, title, parameter_details: parameter } of catalog.metrics) {
    const needsParameter = parameter?.default === null;
    const written = needsParameter ? `${name}@${parameter.example}` : name;
    const item = make("li");
    item.append(make("code", { textContent: written }), ` ${title}`);
    element("metric-list").append(item);
  }
}
