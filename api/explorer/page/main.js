// Ties the panes together: a choice of data gives a spec, and the spec and position give a batch.

import { newAddress, outdateAddress, readAddress, setAddress } from "./address.js";
import { showBatch } from "./batch.js";
import { clearCheckFailure, followSpec, resetCheck, startChecker } from "./check.js";
import { showCode } from "./code.js";
import { $, el, latest, problemCard, show } from "./dom.js";
import { discardDraft, keyOf, readDraft, saveDraft } from "./drafts.js";
import { goToMark, mark, setSpec, specText, startEditor, unmark } from "./editor.js";
import { retryListing, startBrowser, untickAll } from "./files.js";
import { forgetFindings, inspect, refreshFindings, warningsOf } from "./findings.js";
import { withIndexing } from "./indexing.js";
import { parseExact, toJSON } from "./json.js";
import { position, setBatches, setPosition, startPosition } from "./position.js";
import { request, requestJSON } from "./server.js";
import { showChoice, showDrafts, startSidebar } from "./sidebar.js";
import { asTokens, featureNames, withFeaturesIn } from "./specs.js";
import { startTabs } from "./tabs.js";

const UNSHARED = "This spec is too long for the page's address, so a link to this page does not carry it.";

const loading = latest();
// Where each choice was left.
const positions = new Map();

// What the spec in the editor is for, and the spec that was last run.
let choice = { typed: Date.now() };
let current = "";

/** Runs a task in place of any before it. Until it succeeds, what is on screen is marked as out of date. */
async function load(task) {
  const signal = loading();
  $("results").ariaBusy = "true";
  show($("problem"));
  unmark();
  try {
    await task(signal);
  } catch (problem) {
    if (!signal.aborted) showProblem(problem);
  }
  if (!signal.aborted) $("results").ariaBusy = "false";
}

function showProblem(problem) {
  const card = problemCard(problem);
  const offer = (label, onclick) => card.querySelector(".place").append(el("button.link", { onclick }, label));
  if (problem.spec_line) {
    mark(problem.spec_line, problem.spec_column);
    offer("Go there", goToMark);
  }
  if (problem.code === "unknown_format" && problem.hint.includes('"tokens"')) offer("Read it as token ids", () => replaceSpec(asTokens(parseExact(specText()))));
  card.classList.toggle("of-data", problem.record !== undefined);
  show($("problem"), card);
  $("results").scrollTop = 0;
  if (problem.record === undefined) forgetFindings();
}

function replaceSpec(spec) {
  setSpec(toJSON(spec));
  edited();
  run();
}

/** Typing wins over whatever is being opened. */
function edited() {
  outdateAddress(choice, position());
  saveDraft(choice, specText()).catch((error) => showProblem({ detail: `this browser did not keep the draft: ${error}` }));
  return loading();
}

function run() {
  showDrafts();
  load((signal) => (specText().trim() ? fetchBatch(signal) : clearResults()));
}

function open(next) {
  untickAll();
  showDrafts();
  load(async (signal) => {
    const draft = await readDraft(next);
    signal.throwIfAborted();
    newAddress(next);
    positions.set(keyOf(choice), position());
    await enter(next, positions.get(keyOf(next)) ?? { ...position(), start: 0 }, draft, signal);
  });
}

/** Returns to the view that the address describes. */
function restore() {
  load(async (signal) => {
    const view = await readAddress();
    const text = view.text ?? (view.choice && (await readDraft(view.choice)));
    signal.throwIfAborted();
    if (view.choice || text) await enter(view.choice ?? { typed: Date.now() }, view.position, text, signal);
  });
}

/** Shows a choice with the given text, or else with the spec that the server has for it. */
async function enter(next, place, text, signal) {
  choice = next;
  showChoice(choice);
  clearResults();
  setPosition(place);
  setSpec(text ?? "");
  if (!text) outdateAddress(choice, position());
  if (!text && choice.files) await propose(choice, signal);
  if (!text && choice.dataset) {
    const answer = await (await request(`v1/datasets/${choice.dataset}`, { signal })).text();
    signal.throwIfAborted();
    setSpec(toJSON(parseExact(answer).spec));
  }
  if (specText()) await fetchBatch(signal);
}

async function propose({ files, folders }, signal) {
  const inspectAll = (patterns) => {
    setSpec(toJSON({ files: patterns.length === 1 ? patterns[0] : patterns }));
    return inspect(specText(), signal);
  };
  const { text, report } = await inspectAll(files).catch((problem) => {
    if (problem.code !== "no_images" || !folders || signal.aborted) throw problem;
    // A spec takes a folder for one of images or shards. These hold tables.
    return inspectAll(files.map((path) => `${path.replace(/[\\*?[\]{}]/g, "\\$&")}/*`));
  });
  signal.throwIfAborted();
  setSpec(toJSON(withFeaturesIn(report.order, parseExact(text).spec)));
  forgetFindings({ spec: specText(), reports: [report] });
}

/** Clears what belonged to other data. */
function clearResults() {
  current = "";
  setBatches(null);
  resetCheck();
  forgetFindings();
  for (const id of ["batch", "code"]) show($(id));
  $("results").scrollIntoView({ block: "nearest" });
}

async function fetchBatch(signal) {
  const asked = { body: specText(), query: position() };
  if (asked.body !== current) setBatches(0);
  current = asked.body;
  followSpec(current);
  const shareable = await setAddress(choice, asked.query, asked.body);
  const preview = await withIndexing(asked.body, requestJSON("v1/preview", { ...asked, signal }));
  if (!preview.batch && preview.batches > 0) {
    setPosition({ ...asked.query, start: preview.batches - 1 });
    return fetchBatch(signal);
  }
  setBatches(preview.batches);
  preview.order ??= featureNames(asked.body);
  showBatch(preview, asked, [...warningsOf(current), ...(shareable ? [] : [UNSHARED])]);
  showCode(asked, preview);
  clearCheckFailure();
  retryListing();
  refreshFindings(current);
}

$("discard").onclick = async () => {
  await setAddress(choice, position(), specText());
  await discardDraft(choice);
  open(choice);
};
window.onpopstate = restore;
startTabs(() => refreshFindings(current));
startPosition(run);
startEditor(edited, run);
startChecker(specText);
startSidebar(open);
startBrowser(open);
showDrafts();
restore();
