// Says why a request failed, and leads to the way out: a button, or the control that mends it.

import { controlsNamed, element, form, reveal } from "./dom.js";
import { entriesIn } from "./fields.js";
import { firstUnreadable, ROLES } from "./files.js";
import { focusAlert, showAlert } from "./messages.js";
import { Refusal } from "./service.js";
import { controlFor, mentionsOnPage, nameOf, reworded } from "./wording.js";

export async function showFailure(error) {
  if (!(error instanceof Refusal)) {
    await showUnanswered(error);
  } else if (error.problem.status === 401) {
    askForKey();
  } else if (form.hidden) {
    // A JSON request has no form. It holds its own options, under the names that the refusal uses.
    showAlert(error.message);
  } else {
    showRefusal(error);
  }
}

/** No reply came: either the service is out of reach, or the browser could not read a file. */
async function showUnanswered(error) {
  const upload = await firstUnreadable();
  if (!upload) {
    showAlert(`The service did not answer (${error.message}). Check the connection, and try again.`);
    return;
  }
  const chooseAgain = { label: "Choose the file again", follow: () => element(upload.role).click() };
  const text = `${upload.file.name} has changed since you chose it. Choose the file again.`;
  showAlert(`${text} Your choices are kept.`, [chooseAgain]);
  focusAlert();
}

function askForKey() {
  const key = element("key");
  showAlert(key.value ? "That API key was not accepted." : "This service needs its API key.");
  element("key-form").hidden = false;
  key.focus();
}

function showRefusal({ problem, upload }) {
  const opening = upload ? `In ${ROLES[upload.role].noun}, ${upload.file.name}: ` : "";
  const waysOut = waysOutOfDoubt(problem);
  showAlert(opening + reworded(problem), waysOut);

  // Someone who has moved on to the next table option is left to type.
  const isTyping = element("layout").contains(document.activeElement);
  const control = controlToMend(problem, upload);
  if (waysOut.length || !control) {
    if (!isTyping) focusAlert();
    return;
  }
  reveal(control);
  if (isTyping) return;
  control.focus();
  control.scrollIntoView({ block: "center" });
}

/** The control that the user most likely has to change, if there is one. */
function controlToMend(problem, upload) {
  const [first] = mentionsOnPage(problem);
  if (first) return controlFor(first.option);
  if (upload) return element(upload.role);
  return controlFor(problem.field);
}

/**
 * A button for each value that a doubt advises. Any other refusal gets none.
 * A doubt is told by its mention of `allow`.
 */
function waysOutOfDoubt(problem) {
  const advice = mentionsOnPage(problem).filter(({ value }) => value);
  if (!advice.some(({ option }) => option === "allow")) return [];
  return advice.map((mention) => ({
    label: nameOf(mention),
    follow: () => {
      setOption(mention, problem.index);
      form.requestSubmit();
    },
  }));
}

/** Gives an option its value, as the user would. `index` is the place of a doubted gate. */
function setOption({ option, value }, index) {
  const control = controlsNamed(option).at(-1); // The last control of a list is empty.
  if (control.type === "checkbox") {
    control.checked = true;
  } else if (option === "gates") {
    control.value = entriesIn(control.value).with(index, value).join(", ");
  } else if (option === "sheet") {
    control.selectedIndex = [...control.options].findIndex((choice) => choice.textContent === value);
  } else {
    control.value = value;
  }
  for (const type of ["input", "change"]) control.dispatchEvent(new Event(type, { bubbles: true }));
}
