// The lists of drafts and registered datasets, and the mark on the current choice.

import { $, count, el, rove, show } from "./dom.js";
import { keyOf, listDrafts } from "./drafts.js";
import { requestJSON } from "./server.js";

let open;
let current;

/** Takes what to do with a choice. */
export function startSidebar(onChoice) {
  open = onChoice;
}

export function choiceButton(name, choice, properties, ...children) {
  const button = el(name, { ...properties, onclick: () => open(choice) }, children);
  button.dataset.choice = keyOf(choice);
  markIfCurrent(button);
  return button;
}

function markIfCurrent(button) {
  button.ariaCurrent = button.dataset.choice === current ? "true" : null;
}

export function showChoice(choice) {
  current = keyOf(choice);
  $("data").querySelectorAll("[data-choice]").forEach(markIfCurrent);
  $("discard").hidden = !$("drafts").querySelector("[aria-current]");
}

export async function showDrafts() {
  const when = (time) => new Date(time).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });
  const drafts = await listDrafts();
  showEntries($("drafts"), drafts.map(({ choice, name, time }) => ({ choice, name, about: when(time), title: `Draft of ${name}` })));
  $("discard").hidden = !$("drafts").querySelector("[aria-current]");
}

export async function showDatasets() {
  const { datasets } = await requestJSON("v1/datasets");
  const entries = datasets.map(({ id, files, state, records }) => ({
    choice: { dataset: id },
    name: files.join(", "),
    about: `${id.slice(0, 6)} · ${state === "ready" ? count(records, "record") : state}`,
    title: `${files.join(", ")}\n${id}`,
  }));
  showEntries($("datasets"), entries.sort((a, b) => a.name.localeCompare(b.name)));
}

function showEntries(list, entries) {
  const hadFocus = list.contains(document.activeElement);
  const focused = document.activeElement.dataset.choice;
  list.parentElement.hidden = !entries.length;
  show(list, entries.map(({ choice, name, about, title }) =>
    el("li", {}, choiceButton("button", choice, { title }, el("span.name", {}, name), el("span.faint", {}, about)))));
  if (hadFocus) [...list.querySelectorAll("button")].find((button) => button.dataset.choice === focused)?.focus();
  rove(list, "ArrowUp", "ArrowDown");
}
