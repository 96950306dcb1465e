// The form's controls. Those that the page does not write out follow from the service's
// description of /report.

import { element, form, make } from "./dom.js";

export function textInput(properties, namesColumns) {
  const input = make("input", { spellcheck: false, ...properties });
  if (namesColumns) input.setAttribute("list", "column-names");
  return input;
}

/** Each goes to the section whose `data-fields` names it, or else among the other options. */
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

/** It is labelled with its name in the API, which is the one that refusals and the docs use. */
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
  const input = textInput({ name }, namesColumns);
  if (schema.type === "array") input.dataset.list = "";
  return input;
}

/** Filling the last control of a list brings another. No comma parts them: a name may hold one. */
export function growList(control) {
  const isLast = control.nextElementSibling?.name !== control.name;
  if (!("list" in control.dataset && isLast && control.value)) return;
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
  // No name starts with a digit, so such a comma is inside a number, for the service to speak of.
  const entries = text.split(/,(?!\d)/).map((entry) => entry.trim());
  return entries.filter(Boolean);
}

/** MASE needs a history, and a history serves little else. */
export function followHistory(hasHistory) {
  const box = element("metrics");
  const metrics = entriesIn(box.value).filter((name) => name.toLowerCase() !== "mase");
  if (hasHistory) metrics.unshift("mase");
  box.value = metrics.join(", ");
}

export function listMetrics(catalog) {
  for (const { name, title, parameter_details: parameter } of catalog.metrics) {
    const written = parameter?.default === null ? `${name}@${parameter.example}` : name;
    const item = make("li");
    item.append(make("code", { textContent: written }), ` ${title}`);
    element("metric-list").append(item);
  }
}
