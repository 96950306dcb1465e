// Where several files come at once and one is taken, asks what each of the others is.

import { element, make } from "./dom.js";
import { ROLES } from "./files.js";
import { buttonFor } from "./messages.js";

const OTHER_ROLES = Object.keys(ROLES).filter((role) => role !== "file");

/** `use` is called with the role that the user gives to a file, and with that file. */
export function askAbout(files, use) {
  const questions = files.map((file) => questionAbout(file, use));
  element("spare-files").replaceChildren(...questions);
  if (files.length) element("spare-files").scrollIntoView({ block: "nearest" });
}

function questionAbout(file, use) {
  const question = make("p", { role: "group", ariaLabel: file.name });
  question.append(make("span", { textContent: `${file.name} is not used yet. Use it as` }));
  for (const role of OTHER_ROLES) {
    const follow = () => {
      question.remove();
      use(role, file);
    };
    question.append(buttonFor({ label: ROLES[role].noun, follow }));
  }
  return question;
}
