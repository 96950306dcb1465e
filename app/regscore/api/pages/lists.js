// The parts of the form that come from the service: its other options, and its metrics.

import { element } from "./dom.js";
import { addDeclaredFields, listMetrics } from "./fields.js";
import { call } from "./service.js";

export const listsLoaded = Promise.all([
  load("openapi.json", ({ paths }) => addDeclaredFields(paths["/report"].post), "other-options"),
  load("catalog", listMetrics, "metric-list"),
]);

/** Passes the JSON at `address` to `fill`. If that fails, the element of that id says so. */
async function load(address, fill, id) {
  try {
    fill(JSON.parse(await call(address)));
  } catch {
    element(id).textContent = "This list did not load. Reload the page.";
  }
}
