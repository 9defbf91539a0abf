// Requests to the server. Each failure is thrown as a problem: an object with detail and hint.

import { $ } from "./dom.js";

const RETRY_MS = 300;
const OVERLOADED_TRIES = 5;

// Loader.local's address has the token in its fragment, which browsers send to no server.
const fragment = new URLSearchParams(location.hash.slice(1));
if (fragment.has("token")) {
  sessionStorage.setItem("token", fragment.get("token"));
  fragment.delete("token");
  history.replaceState(null, "", fragment.size ? `#${fragment}` : location.pathname);
}

let token = sessionStorage.getItem("token");
let asking;

export const usesToken = () => token !== null;
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Resolves to whether a token was given. Requests that fail together share one prompt. */
function askForToken() {
  asking ??= new Promise((resolve) => {
    const dialog = $("token-dialog");
    $("token-wrong").hidden = token === null;
    dialog.returnValue = "";
    dialog.onclose = () => {
      const given = dialog.returnValue === "given";
      if (given) sessionStorage.setItem("token", (token = $("token").value.trim()));
      $("token").value = "";
      asking = null;
      resolve(given);
    };
    dialog.showModal();
  });
  return asking;
}

const unreachable = { detail: "the server does not answer", hint: "see that batchwell serve is running, then try again" };

async function problemOf(response) {
  if (response.headers.get("Content-Type") === "application/problem+json") return response.json();
  return { detail: `something between here and the server answered ${response.status}`, hint: "look at the proxy's log" };
}

/** Posts the body, if there is one. It waits for indexing unless the query says not to. */
export async function request(path, { query = {}, body, signal } = {}) {
  const url = `${path}?${new URLSearchParams(query)}`;
  for (let overloads = 0; ; ) {
    const sent = token;
    const headers = sent === null ? {} : { Authorization: `Bearer ${sent}` };
    const response = await fetch(url, { method: body === undefined ? "GET" : "POST", headers, body, signal }).catch(() => null);
    signal?.throwIfAborted();
    if (!response) throw unreachable;
    if (response.ok) return response;
    const problem = await problemOf(response);
    if (problem.status === 401 && (sent !== token || (await askForToken()))) continue;
    const waits = problem.code === "indexing" ? query.wait !== false : problem.status === 429 && ++overloads < OVERLOADED_TRIES;
    if (!waits) throw problem;
    await pause(RETRY_MS);
  }
}

export const requestJSON = async (path, options) => (await request(path, options)).json();

/** Yields a stream's messages, and fails unless the last is "end". */
export async function* messages(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ""; ; ) {
    const { value } = await reader.read().catch(() => ({}));
    if (value === undefined) throw { ...unreachable, detail: "the connection broke before the end" };
    const lines = (rest + value).split("\n");
    rest = lines.pop();
    for (const line of lines) {
      const message = JSON.parse(line);
      if (message.type === "error") throw message.error;
      yield message;
      if (message.type === "end") return;
    }
  }
}
