// The spec's text area. Its text is transparent, over a copy that has colours, line numbers and an error's mark.

import { $, el, show } from "./dom.js";

const TYPING_MS = 400;
const MAX_COLORED = 50_000;
const TOKEN = /("(?:[^"\\]|\\.)*"(?:\s*:)?|-?\d[\d.eE+-]*|\btrue\b|\bfalse\b|\bnull\b)/;
const FIRST_WORD = /^(?:"[^"]*"|[\w.]+|.?)/u;

const area = $("spec");
const copy = $("spec-colors");
// The lines that the copy shows, and the one of them that is marked.
let lines = [];
let marked = null;

export const specText = () => area.value;

export function setSpec(text) {
  area.value = text;
  refresh();
}

/** Takes what to do at each change, which gives a signal, and what to do once typing pauses unless that aborts. */
export function startEditor(edited, run) {
  area.oninput = () => {
    refresh();
    const outdated = edited();
    setTimeout(() => outdated.aborted || run(), TYPING_MS);
  };
  area.onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    if (event.ctrlKey || event.metaKey) return $("run").click();
    const line = area.value.slice(0, area.selectionStart).split("\n").at(-1);
    document.execCommand("insertText", false, `\n${line.match(/^ */)[0]}`); // Unlike setRangeText, this can be undone.
  };
  $("run").onclick = run;
  refresh();
}

/** Marks the word at a line and column, counted from 1. */
export function mark(line, column) {
  unmark();
  const characters = [...(lines[line - 1] ?? "")];
  const before = characters.slice(0, column - 1).join("");
  const rest = characters.slice(column - 1).join("");
  const [word] = rest.match(FIRST_WORD);
  const from = [...lines.slice(0, line - 1), before].join("\n").length;
  marked = { line, from, to: from + word.length };
  copy.children[line - 1]?.replaceWith(el("div.fault", {}, colored(before), el("mark", {}, word), colored(rest.slice(word.length))));
  area.ariaInvalid = "true";
}

export function unmark() {
  if (marked) copy.children[marked.line - 1]?.replaceWith(lineView(lines[marked.line - 1]));
  marked = null;
  area.ariaInvalid = null;
}

export function goToMark() {
  if (!marked) return;
  area.setSelectionRange(marked.from, marked.to);
  area.focus({ preventScroll: true });
  copy.querySelector("mark").scrollIntoView({ block: "center" });
}

/** Redraws only the lines between those that have stayed, so that typing in a long spec is quick. */
function refresh() {
  unmark();
  const next = area.value.split("\n");
  const shorter = Math.min(lines.length, next.length);
  let head = 0;
  while (head < shorter && lines[head] === next[head]) head++;
  let tail = 0;
  while (head + tail < shorter && lines.at(-1 - tail) === next.at(-1 - tail)) tail++;

  const changed = new Range();
  changed.setStart(copy, head);
  changed.setEnd(copy, lines.length - tail);
  changed.deleteContents();
  changed.insertNode(show(new DocumentFragment(), next.slice(head, next.length - tail).map(lineView)));
  lines = next;
  $("editor").style.setProperty("--digits", String(lines.length).length);
}

const lineView = (text) => el("div", {}, colored(text));

const colored = (text) => (area.textLength > MAX_COLORED ? text : text.split(TOKEN).map((part, i) => (i % 2 ? token(part) : part)));

const token = (text) => el(text.endsWith(":") ? "span.key" : text.startsWith('"') ? "span.string" : "span.literal", {}, text);
