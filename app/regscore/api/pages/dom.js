// Short ways to find and to make elements.

export const element = (id) => document.getElementById(id);
export const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
export const form = element("choices");

/** The controls of this name. A list has several. */
export function controlsNamed(name) {
  return [...form.elements].filter((control) => control.name === name);
}

/** Opens the folded sections around an element. */
export function reveal(inner) {
  let section = inner.closest("details");
  while (section) {
    section.open = true;
    section = section.parentElement.closest("details");
  }
}
