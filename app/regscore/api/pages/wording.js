// A refusal says which options it mentions. On this page they are controls, with labels.

import { controlsNamed, element } from "./dom.js";

const AS_IT_STANDS = "Score it as it stands";

// The page's own text for some refusals, by their code and field. {detail} is the service's text.
const OWN_WORDS = {
  "missing_field features":
    "The file has no other columns to search. Add some, or untick “Find where the model fails”.",
  "unknown_metric metrics": "{detail} Here they are under “List the metrics”.",
  "unknown_metric gates": "{detail} Here they are under “List the metrics”.",
};

/** The control that stands for an option, if one does. */
export function controlFor(option) {
  const [control] = controlsNamed(option);
  // The page itself fills `models`, from its two menus.
  if (option === "models" && !control?.value) return element("challenger");
  return control;
}

/** A mention in the words of the form, such as “Decimal mark: Comma (1,5)”. */
export function nameOf({ option, value }) {
  if (option === "allow" && value) return AS_IT_STANDS;
  const control = controlFor(option);
  const label = control.labels[0].textContent.trim();
  if (!value || control.type === "checkbox") return label;
  const choice = [...(control.options ?? [])].find((each) => each.value === value);
  return `${label}: ${choice?.text ?? value}`;
}

export function mentionsOnPage({ mentions = [] }) {
  return mentions.filter(({ option }) => controlFor(option));
}

/** A problem's text in the words of the form. */
export function reworded(problem) {
  const characters = [...problem.detail]; // A mention's place counts code points.
  // The last first, so that a replacement does not move the places of the others.
  for (const mention of mentionsOnPage(problem).reverse()) {
    characters.splice(mention.start, mention.end - mention.start, `“${nameOf(mention)}”`);
  }
  const template = OWN_WORDS[`${problem.code} ${problem.field}`] ?? "{detail}";
  // A function, since `replace` would give a $ in a string a meaning.
  return template.replace("{detail}", () => characters.join(""));
}
