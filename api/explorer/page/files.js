// The data folders.

import { $, el, latest, number, problemCard, rove, show, size } from "./dom.js";
import { requestJSON } from "./server.js";
import { choiceButton, showDatasets } from "./sidebar.js";

const listing = latest();
// Whether each ticked path is a folder. Ticks stay from one folder to the next, until they are opened.
const ticked = new Map();
let lastTick;
let folder = "";

const ticks = () => [...$("files").querySelectorAll("input")];

/** Takes what to do with a choice of files. */
export function startBrowser(open) {
  $("open-files").onclick = () => {
    const files = ticked.size ? [...ticked.keys()] : [folder || "."];
    open([...ticked.values()].every(Boolean) ? { files, folders: true } : { files });
  };
  $("untick").onclick = () => {
    untickAll();
    $("open-files").focus();
  };
  $("tick-all").onchange = () => setTicks(ticks(), $("tick-all").checked);
  // The second click of a double click would land on whatever the first has listed there.
  $("browser").addEventListener("click", (event) => event.detail > 1 && event.target.closest("button") && event.stopPropagation(), true);
  list("");
}

export function untickAll() {
  ticked.clear();
  setTicks(ticks(), false);
}

/** Lists again what could not be listed, now that the server answers. */
export const retryListing = () => $("files-note").querySelector(".retry")?.click();

/** Shows a folder, or adds its next page. */
async function list(path, after = "") {
  const signal = listing();
  const hadFocus = $("browser").contains(document.activeElement);
  try {
    const page = await requestJSON("v1/files", { query: { path, after }, signal });
    const rows = page.entries.map(entryRow);
    folder = path;
    show($("files"), after && [...$("files").children], rows);
    show($("crumbs"), crumbs(path));
    show($("files-note"), !page.total && el("p.faint", {}, "This folder is empty."),
      page.next && el("button", { onclick: () => list(path, page.next) }, `Show more of ${number(page.total)}`));
    showTicked();
    if (!after) $("files").scrollTop = 0;
    if (hadFocus) (rows[0] ?? $("crumbs")).lastElementChild.focus();
    rove($("files"), "ArrowUp", "ArrowDown");
    if (!path && !after) await showDatasets();
  } catch (problem) {
    if (!signal.aborted) show($("files-note"), problemCard(problem), el("button.retry", { onclick: () => list(path, after) }, "Try again"));
  }
}

function setTicks(boxes, checked) {
  for (const box of boxes) {
    box.checked = checked;
    if (checked) ticked.set(box.value, box.nextElementSibling.matches(".folder"));
    else ticked.delete(box.value);
  }
  showTicked();
}

/** With Shift, a click reaches back to the box that was clicked before. */
function onTick({ target, shiftKey }) {
  const all = ticks();
  const ends = [all.indexOf(target), all.indexOf(shiftKey && all.includes(lastTick) ? lastTick : target)];
  lastTick = target;
  setTicks(all.slice(Math.min(...ends), Math.max(...ends) + 1), target.checked);
}

function showTicked() {
  const here = ticks().filter((box) => box.checked).length;
  $("tick-all").checked = here > 0 && here === ticks().length;
  $("tick-all").indeterminate = here > 0 && !$("tick-all").checked;
  $("open-files").textContent = ticked.size ? `Open ${number(ticked.size)} selected` : "Open this folder";
  $("open-files").classList.toggle("primary", ticked.size > 0);
  $("untick").hidden = !ticked.size;
}

function crumbs(path) {
  const parts = path ? path.split("/") : [];
  return ["Top", ...parts].map((name, depth) => el("button", { onclick: () => list(parts.slice(0, depth).join("/")) }, name));
}

function entryRow({ name, path, dir, size: bytes }) {
  const label = el("span.name", {}, name);
  return el("li", {},
    el("input", { type: "checkbox", value: path, checked: ticked.has(path), ariaLabel: `Select ${name}`, onclick: onTick }),
    dir
      ? el("button.folder", { title: name, onclick: () => list(path) }, label)
      : choiceButton("button.file", { files: [path] }, { title: name }, label, el("span.faint", {}, size(bytes))));
}
