// Scores the Boston example: node examples/evaluate.mjs [URL]
import { readFile } from "node:fs/promises";

const url = process.argv[2] ?? "http://127.0.0.1:8000";
const { y_true, y_pred } = JSON.parse(await readFile(new URL("boston.json", import.meta.url), "utf8"));

const response = await fetch(`${url}/evaluate`, {
  method: "POST",
  headers: { "Content-Type": "application/json" },
  body: JSON.stringify({ y_true, y_pred }),
});
const reply = await response.json();
if (!response.ok) throw new Error(reply.detail);
console.log(JSON.stringify(reply, null, 2));
