// Shows the report in its frame, with a link that saves it.

import { element } from "./dom.js";

const frame = element("report");

export function showReport(page, name) {
  const link = element("download");
  URL.revokeObjectURL(link.href);
  link.href = URL.createObjectURL(new Blob([page], { type: "text/html" }));
  link.download = `${name}-report.html`;
  frame.srcdoc = page;
  element("result").hidden = false;
}

export function hideReport() {
  element("result").hidden = true;
}

/** The frame grows to its content, so that the page has one scroll bar. */
function fitFrame() {
  const borders = 2; // pixels: one at the top and one at the bottom
  frame.style.height = `${frame.contentDocument.documentElement.offsetHeight + borders}px`;
}

window.addEventListener("resize", fitFrame);
frame.addEventListener("load", () => {
  fitFrame();
  element("result").focus({ preventScroll: true });
  element("result").scrollIntoView();
});
