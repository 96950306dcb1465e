// Fills the menus of columns and of sheets from the files' outlines.
// `outlined` is what `outlineAll` gives: the uploads with their outlines, the main file first.

import { element, form } from "./dom.js";
import { columnInput } from "./fields.js";

// By a menu's `data-column`: the roles of the files whose columns it lists.
const SOURCES = {
  any: ["file", "other-models", "truth"],
  main: ["file"],
  truth: ["truth"],
  // A file that has no labels yet is set against a reference that has them.
  "true-values": ["truth", "file", "other-models", "reference"],
};

const choicesBySheet = new Map();
let sheetOnShow = "";

const columnControls = () => [...form.querySelectorAll("[data-column]")];
const columnMenus = () => columnControls().filter((control) => control.options);
const optionsOf = (names) => names.map((name) => new Option(name, name));

/** Fills each menu of columns. Returns the chosen columns that the files do not have. */
export function offerColumns(outlined) {
  const wanted = wantedChoices(outlined[0]?.outline.sheet ?? "");
  const lost = [];
  for (const menu of columnMenus()) {
    const outlines = outlinesFor(menu.dataset.column, outlined);
    const columns = columnsOf(outlines);
    const choice = wanted.get(menu) ?? menu.value;
    if (choice && !columns.includes(choice)) lost.push(choice);

    const usual = outlines.map((outline) => outline[menu.name]).find(Boolean);
    menu.replaceChildren(new Option(menu.dataset.empty ?? "None", ""), ...optionsOf(columns));
    menu.value = columns.includes(choice) ? choice : (usual ?? "");
  }
  const all = columnsOf(outlinesFor("any", outlined));
  element("column-names").replaceChildren(...optionsOf(all));
  return lost;
}

/** Remembers the choices on the sheet that is left, and gives those last made on the new sheet. */
function wantedChoices(sheet) {
  const current = new Map(columnMenus().map((menu) => [menu, menu.value]));
  choicesBySheet.set(sheetOnShow, current);
  sheetOnShow = sheet;
  return choicesBySheet.get(sheet) ?? current;
}

function outlinesFor(source, outlined) {
  const uploads = SOURCES[source].flatMap((role) => outlined.filter((each) => each.role === role));
  return uploads.map(({ outline }) => outline).filter(Boolean);
}

function columnsOf(outlines) {
  return [...new Set(outlines.flatMap(({ columns }) => columns))];
}

/** One menu has the sheets of all the workbooks, since one option serves them all. */
export function offerSheets(outlined) {
  const menu = element("sheet");
  const workbooks = outlined.filter(({ outline }) => outline?.sheets?.length > 1);
  const sheets = [...new Set(workbooks.flatMap(({ outline }) => outline.sheets))];
  const isChosen = sheets.includes(menu.value);
  const shown = isChosen ? menu.value : workbooks[0]?.outline.sheet;

  menu.replaceChildren(...optionsOf(sheets));
  menu.value = shown;
  // A first sheet that nobody chose is not sent as `sheet`. The service then says if the workbook
  // has other sheets like it.
  if (!isChosen && menu.selectedIndex === 0) menu.options[0].value = "";
  menu.parentElement.hidden = sheets.length === 0;
  element("sheet-hint").textContent = workbooks.map(noteOnSheet).join(" ").trim();
}

function noteOnSheet({ file, role, outline }) {
  const { sheet, sheets, likeliest, sheet_with_table: better } = outline;
  if (role !== "file") return `${file.name} is read at “${sheet}”.`;
  if (better) return `“${sheet}” seems to have no table to score; “${better}” has one.`;
  if (likeliest === sheets[0]) return "";
  return `“${sheets[0]}” seems to have no table to score; “${likeliest}” has one.`;
}

/** The user has picked a sheet, so it is sent as `sheet` even if it is the first. */
export function nameChosenSheet() {
  const [option] = element("sheet").selectedOptions;
  option.value = option.textContent;
}

/** Turns the menus of columns into boxes to type in, or back into menus, yet to be filled. */
export function typeColumns(isTyped) {
  for (const old of columnControls()) {
    const control = isTyped ? columnInput({ value: old.value }) : menuOfOne(old.value);
    for (const { name, value } of old.attributes) {
      if (name !== "list") control.setAttribute(name, value);
    }
    old.replaceWith(control);
  }
}

function menuOfOne(choice) {
  const menu = document.createElement("select");
  menu.add(new Option(choice, choice));
  return menu;
}

export function emptyMenus() {
  typeColumns(false);
  offerColumns([]);
  offerSheets([]);
  choicesBySheet.clear();
}
