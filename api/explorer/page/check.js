// Checks every record, with a progress bar.

import { $, count, el, number, problemCard, progressBar, show } from "./dom.js";
import { withIndexing } from "./indexing.js";
import { messages, request } from "./server.js";
import { meaning } from "./specs.js";

const MAX_LISTED = 100;

let running;
// The meaning of the spec whose check is on screen.
let checked = null;

export function startChecker(specText) {
  $("start-check").onclick = () => (running ? stop() : check(specText()));
}

/** Forgets a check, whose result holds for one spec only. */
export function resetCheck() {
  checked = null;
  setRunning(null);
  show($("check-progress"));
  show($("bad-records"));
}

/** Ends a check once the spec means something else. A change of layout, or an edit that is half done, lets it go on. */
export function followSpec(text) {
  if (checked === null || (meaning(text) ?? checked) === checked) return;
  const outcome = running ? "the check was stopped" : "the last check no longer holds";
  resetCheck();
  show($("check-progress"), el("p.verdict", {}, `The spec has changed, so ${outcome}.`));
}

export const clearCheckFailure = () => $("check-progress").querySelector(".problem")?.remove();

function stop() {
  setRunning(null);
  show($("check-progress"), el("p.verdict", {}, "Stopped before the end."));
}

function setRunning(controller) {
  running?.abort();
  running = controller;
  $("start-check").textContent = running ? "Stop" : "Check all records";
}

async function check(body) {
  resetCheck();
  checked = meaning(body);
  setRunning(new AbortController());
  const { signal } = running;
  show($("check-progress"), progressBar("Checking"));
  try {
    let bad = 0;
    for await (const message of messages(await withIndexing(body, request("v1/check", { body, signal })))) {
      if (message.type === "bad" && ++bad <= MAX_LISTED) $("bad-records").append(problemCard(message.error));
      if (message.type === "progress") show($("check-progress"), progressBar(bad ? `Checking: ${number(bad)} bad so far` : "Checking", message));
      if (message.type === "end") showVerdict(message);
    }
  } catch (problem) {
    if (signal.aborted) return;
    if (!$("bad-records").firstChild) checked = null;
    show($("check-progress"), problemCard(problem));
  }
  if (!signal.aborted) setRunning(null);
}

function showVerdict({ records, bad }) {
  const verdict = bad ? `${number(bad)} of ${count(records, "record")} ${bad === 1 ? "is" : "are"} bad.` : "No record is bad.";
  show($("check-progress"),
    progressBar("Checked", { done: records, total: records, unit: "records" }),
    el(bad ? "p.verdict.bad" : "p.verdict.good", {}, verdict, bad > MAX_LISTED && ` The first ${MAX_LISTED} follow; batchwell check lists them all.`));
  if (!records) $("check-progress").firstChild.remove();
}
