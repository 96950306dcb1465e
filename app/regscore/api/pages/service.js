// Calls to the service. Each gives the reply's text, or throws a Refusal.

import { element } from "./dom.js";

/** `problem` is the service's problem document. `upload` is the file that it is about, if known. */
export class Refusal extends Error {
  constructor(problem) {
    super(problem.detail);
    this.problem = problem;
    this.upload = null;
  }
}

/** `uploads` are files, each with the name of its `part` in the form that is sent. */
export function post(route, uploads, parameters, signal) {
  const body = new FormData();
  for (const { part, file } of uploads) body.append(part, file);
  const address = `${route}?${new URLSearchParams(parameters)}`;
  return call(address, { method: "POST", body, headers: keyHeader(), signal });
}

export async function call(address, options = {}) {
  const reply = await fetch(address, options);
  const text = await reply.text();
  options.signal?.throwIfAborted();
  if (reply.ok) return text;
  throw new Refusal(problemOf(reply, text));
}

function keyHeader() {
  const key = element("key").value.trim();
  if (!key) return {};
  // A header holds bytes: fetch throws on a character such as a pasted dash.
  const bytes = String.fromCharCode(...new TextEncoder().encode(key));
  return { Authorization: `Bearer ${bytes}` };
}

function problemOf(reply, text) {
  const mediaType = reply.headers.get("Content-Type") ?? "";
  if (mediaType.startsWith("application/problem+json")) return JSON.parse(text);
  // A proxy in between may answer with a page of its own.
  const detail = `The server answered ${reply.status} ${reply.statusText}`;
  return { status: reply.status, detail };
}
