// Shows one record of a batch larger and at greater length, and beside it its images before their transforms.

import { $, el, latest, problemCard, show } from "./dom.js";
import { gallery } from "./gallery.js";
import { parseExact } from "./json.js";
import { requestJSON } from "./server.js";
import { partOf, untransformed } from "./specs.js";
import { columnsOf, value } from "./values.js";

const recordRequest = latest();

$("close-record").onclick = () => $("record").close();

/** Takes a row of a batch, its place there, the spec and query that gave the batch, and the features' order. */
export async function showRecord({ record, part }, place, { body, query }, order) {
  const signal = recordRequest();
  $("record-title").textContent = part === undefined ? `Record ${record}` : `Record ${record} of part ${part}`;
  show($("record-body"), el("p.faint", {}, "Loading…"));
  $("record").showModal();
  try {
    const plain = untransformed(partOf(parseExact(body.trim()), part));
    const [preview, before] = await Promise.all([
      requestJSON("v1/preview", { query: { ...query, row: place }, body, signal }),
      plain && stored(record, plain, signal),
    ]);
    const [row] = preview.batch.rows;
    const after = row.thumbnails && gallery(preview.batch);
    show($("record-body"),
      before ? el("div.compared", {}, side("Before transforms", before), side("As served", after)) : after,
      el("dl", {}, columnsOf(preview.batch, order).map(({ name, dtype, cell }) => [
        el("dt", {}, name, el("span.type", {}, dtype)), el("dd", {}, value(row.cells[cell])),
      ])));
  } catch (problem) {
    if (!signal.aborted) show($("record-body"), problemCard(problem));
  }
}

const side = (title, content) => el("section", { ariaLabel: title }, el("h3", {}, title), content);

/** A whole image may be past a limit that its transforms keep it under, which must not hide the record. */
function stored(record, spec, signal) {
  return requestJSON("v1/preview", { query: { records: record }, body: JSON.stringify(spec), signal })
    .then(({ batch, problems = [] }) => [problems.map(problemCard), gallery(batch)], problemCard);
}
