// The form's controls. Those that the page does not write out follow from the service's description of /report.

const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const columnInputs = (form) => [...form.querySelectorAll("[data-column]")];

function textInput(properties, namesColumns) {
  const input = make("input", { spellcheck: false, ...properties });
  if (namesColumns) input.setAttribute("list", "column-names");
  return input;
}

/** Filling the last control of a list brings another. A comma could not part them, since a name may hold one. */
export function growList(control) {
  if (!("list" in control.dataset) || !control.value || control.nextElementSibling?.name === control.name) return;
  const next = Object.assign(control.cloneNode(true), { value: "", className: "further" });
  next.removeAttribute("id");
  next.ariaLabel = `Another ${control.name}`;
  control.after(next);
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

/** It is labelled with its name in the API, which is the one that refusals and the docs use. */
function fieldOf(parameter) {
  const id = `field-${parameter.name}`;
  const control = Object.assign(controlOf(parameter), { id });
  const meaning = (parameter["x-meaning"] ?? parameter.schema.description).replaceAll("`", "");
  control.setAttribute("aria-describedby", `${id}-hint`);
  const field = make("p");
  field.append(make("label", { htmlFor: id, textContent: parameter.name }), control);
  field.append(make("span", { id: `${id}-hint`, className: "hint", textContent: meaning }));
  return field;
}

/** Each goes to the section whose `data-fields` names it, or else among the other options. */
export function addDeclaredFields(form, operation) {
  const absent = operation.parameters.filter(({ name }) => !form.elements[name]);
  const fields = new Map(absent.map((parameter) => [parameter.name, fieldOf(parameter)]));
  for (const section of form.querySelectorAll("[data-fields]")) {
    for (const name of section.dataset.fields.split(" ")) {
      if (fields.has(name)) section.append(fields.get(name));
      fields.delete(name);
    }
  }
  form.querySelector("#other-options").append(...fields.values());
}

/** `outline` also names the columns that would be taken by default. Returns the chosen columns that it lacks. */
export function offerColumns(form, outline) {
  const columns = [...new Set(outline.columns.filter(Boolean))];
  const options = () => columns.map((column) => new Option(column, column));
  form.querySelector("#column-names").replaceChildren(...options());
  const menus = columnInputs(form).filter((control) => control.options);
  const lost = menus.map((menu) => menu.value).filter((column) => column && !columns.includes(column));
  for (const menu of menus) {
    const chosen = columns.includes(menu.value) ? menu.value : (outline[menu.name] ?? "");
    menu.replaceChildren(new Option(menu.required ? "Choose a column" : "None", ""), ...options());
    menu.value = chosen;
  }
  return lost;
}

/** Returns whether it moved on to the sheet with the table, which it does only before the user has had a choice. */
export function offerSheets(form, { sheets = [], sheet_with_table: better }) {
  const menu = form.elements.sheet;
  const [chosen, movesOn] = [menu.value, Boolean(better) && !menu.length];
  // The first is left unnamed, so that it can still be read when a mended workbook has lost the others.
  menu.replaceChildren(...sheets.map((sheet, at) => new Option(sheet, at ? sheet : "")));
  menu.selectedIndex = Math.max(0, sheets.indexOf(movesOn ? better : chosen));
  menu.parentElement.hidden = sheets.length < 2;
  const hint = form.querySelector("#sheet-hint");
  if (better) hint.textContent = `“${chosen || sheets[0]}” seems to have no table to score; “${better}” has one.`;
  if (!sheets.length) hint.textContent = "";
  return movesOn;
}

export function listMetrics(list, catalog) {
  for (const { name, title, parameter_details: parameter } of catalog.metrics) {
    const written = parameter?.default === null ? `${name}@${parameter.example}` : name;
    list.appendChild(make("li")).append(make("code", { textContent: written }), ` ${title}`);
  }
}

/** Turns the menus of columns into boxes to type in, or back into menus, which are then yet to be filled. */
export function typeColumns(form, isTyped) {
  for (const old of columnInputs(form)) {
    const control = isTyped ? textInput({ value: old.value }, true) : make("select");
    for (const { name, value } of old.attributes) if (name !== "list") control.setAttribute(name, value);
    if (!isTyped) control.add(new Option(old.value, old.value));
    old.replaceWith(control);
  }
}

export function resetFields(form) {
  for (const input of form.querySelectorAll(".further")) input.remove();
  form.reset();
  typeColumns(form, false);
  offerColumns(form, { columns: [] });
  offerSheets(form, {});
  showWhatCanBeRemoved(form);
}

export function showWhatCanBeRemoved(form) {
  for (const button of form.querySelectorAll("[data-removes]")) {
    button.hidden = !form.elements[button.dataset.removes].files.length;
  }
}

/** MASE needs a history, and a history serves little else. */
export function followHistory(form) {
  const { metrics, history } = form.elements;
  const others = metrics.value.split(",").filter((name) => !["", "mase"].includes(name.trim().toLowerCase()));
  metrics.value = [...(history.files.length ? ["mase"] : []), ...others].join(",");
}

/** Opens the folded sections around an element. */
export function reveal(element) {
  for (let at = element?.closest("details"); at; at = at.parentElement.closest("details")) at.open = true;
}
