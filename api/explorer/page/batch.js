// Shows a batch: its shapes, images and values.

import { $, count, el, number, problemCard, show, warnings } from "./dom.js";
import { gallery } from "./gallery.js";
import { mixOf, packedRows } from "./makeup.js";
import { showRecord } from "./record.js";
import { typeOf, values } from "./values.js";

const overlays = toggle("Overlays", "unmarked");
const padding = toggle("Padding", "unpadded");

/** A checkbox that gives the page a class while it is off. */
function toggle(label, className) {
  return el("label", {}, el("input", { type: "checkbox", checked: true, onchange: () => document.body.classList.toggle(className) }), label);
}

/** Takes an answer of /v1/preview, the spec and query it is for, and more warnings. */
export function showBatch(preview, asked, notes) {
  const { batch, skipped, problems = [] } = preview;
  const thumbnails = batch?.rows.flatMap((row) => row.thumbnails ?? []) ?? [];
  const hadFocus = $("batch").contains(document.activeElement);
  show($("batch"),
    heading(preview, thumbnails),
    warnings([...notes, ...(preview.warnings ?? [])]),
    skipped > 0 && el("details.warning", {}, el("summary", {}, `${count(skipped, "bad record")} skipped`), problems.map(problemCard)),
    batch && contents(preview, thumbnails, (place) => () => showRecord(batch.rows[place], place, asked, preview.order)));
  if (hadFocus) $("batch").querySelector("h2").focus({ preventScroll: true });
}

function heading({ batch, records, batches, mode, length }, thumbnails) {
  return el("div.heading", {},
    el("h2", { tabIndex: -1 }, batch ? `Batch ${number(batch.index)}` : "No batch"),
    el("p.faint", {}, batch && (length ? `${count(batch.count, "piece")} in rows of ${number(length)}, from ` : `${number(batch.count)} of `),
      `${count(records, "record")} · ${count(batches, "batch", "batches")} · ${mode}`),
    el("span.toggles", {},
      thumbnails.some((t) => t.boxes || t.mask || t.points) && overlays,
      thumbnails.some((t) => `${t.size}` !== `${t.padded}`) && padding));
}

function contents(preview, thumbnails, open) {
  const { batch, parts, length } = preview;
  const images = thumbnails.filter((thumbnail) => thumbnail.image).length;
  return [
    parts && mixOf(parts, batch),
    length && packedRows(length, batch, open),
    thumbnails.length > 0 && [
      el("p.tensors", {}, batch.features.filter((_, i) => thumbnails.some((t) => t.feature === i))
        .map((feature) => el("span", {}, el("strong", {}, feature.name), typeOf(feature)))),
      images < batch.images && el("p.faint.left-out", {}, `Showing ${number(images)} of the batch's ${count(batch.images, "image")}.`),
      gallery(batch, open),
    ],
    batch.rows.length < batch.count && el("p.faint.left-out", {}, `These are the first ${number(batch.rows.length)} of ${count(batch.count, length ? "piece" : "record")}.`),
    values(preview, open),
  ];
}
