// The controls that choose a batch.

import { $ } from "./dom.js";

const NUMBERS = ["seed", "epoch", "start"];

// How many batches the spec has: 0 if that is not known, and null without a spec.
let batches = null;

export function startPosition(run) {
  const step = (by) => {
    if (!canStep(by)) return;
    setPosition({ ...position(), start: Number($("start").value) + by });
    run();
  };
  $("position").onchange = run;
  $("position").oninput = refresh;
  $("previous").onclick = () => step(-1);
  $("next").onclick = () => step(1);
  document.onkeydown = (event) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const taken = event.target.closest("input:not([type=checkbox]), textarea, dialog, [role=tablist], [role=region]");
    if (by && !taken && !event.altKey && !event.ctrlKey && !event.metaKey && !event.shiftKey) step(by);
  };
}

/** The stream's parameters, without those that have their defaults. */
export function position() {
  // BigInt keeps a long seed exact and drops leading zeros, which Python refuses. The server explains other text.
  const numbers = NUMBERS.map((id) => [id, $(id).value.replace(/^-?\d*$/, (digits) => String(BigInt(digits)))]);
  return { ...($("shuffle").checked && { shuffle: "true" }), ...Object.fromEntries(numbers.filter(([, n]) => n !== "0")) };
}

export function setPosition(given) {
  $("shuffle").checked = given.shuffle === "true";
  for (const id of NUMBERS) $(id).value = given[id] ?? 0;
  refresh();
}

export function setBatches(count) {
  batches = count;
  refresh();
}

// A batch may fail before the count is known, and stepping past it has to work.
function canStep(by) {
  const target = Number($("start").value) + by;
  return batches !== null && target >= 0 && (by < 0 || !batches || target < batches);
}

function refresh() {
  $("previous").ariaDisabled = !canStep(-1);
  $("next").ariaDisabled = !canStep(1);
  for (const id of NUMBERS) $(id).style.setProperty("--digits", $(id).value.length);
}
