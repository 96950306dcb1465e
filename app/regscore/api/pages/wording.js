// A refusal says which options it mentions. On this page they are controls, with labels of their own.

// By a refusal's code and field: words that only make sense here.
const OWN_WORDS = {
  "missing_field features": "The file has no other columns to search. Add some, or untick “Find where the model fails”.",
  "unknown_metric metrics": "{detail} Here they are under “List the metrics”.",
  "unknown_metric gates": "{detail} Here they are under “List the metrics”.",
};

function phrase(control, value) {
  const label = control.labels[0].textContent.trim();
  if (!value || control.type === "checkbox") return `“${label}”`;
  const choice = [...(control.options ?? [])].find((option) => option.value === value);
  return `“${label}: ${choice?.text ?? value}”`;
}

/** A problem's text in the words of the form, and the control that is the way out, if one is. */
export function reworded({ code, detail, field, mentions = [] }, form) {
  const named = [...form.elements].filter((control) => control.name && control.labels.length);
  const controls = new Map(named.map((control) => [control.name, control]));
  // The page itself fills `models`, from its two menus.
  if (!controls.get("models")?.value) controls.set("models", controls.get("challenger"));
  const onPage = mentions.filter(({ option }) => controls.has(option));
  const characters = [...detail];
  for (const { option, value, start, end } of [...onPage].reverse()) {
    characters.splice(start, end - start, phrase(controls.get(option), value));
  }
  const text = (OWN_WORDS[`${code} ${field}`] ?? "{detail}").replace("{detail}", () => characters.join(""));
  return { text, control: controls.get(onPage[0]?.option ?? field) };
}
