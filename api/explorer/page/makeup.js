// What a batch is made of: the parts of a mix, and the pieces of packed rows.

import { count, el, number, percent, rove, styled } from "./dom.js";
import { recordName } from "./gallery.js";

const MAX_PARTS = 24;
// Steps of the golden angle keep neighbours apart.
const hue = (n) => (170 + n * 137.5) % 360;

export const partTag = (parts, part) => styled(el("span.part", {}, parts[part].name), { hue: hue(part) });

/** Each part's share of an epoch, beside its records in this batch. */
export function mixOf(parts, { rows, count: all }) {
  const served = Map.groupBy(rows, (row) => row.part);
  const where = rows.length < all ? "shown" : "in this batch";
  return el("div.card.mix", {},
    el("div.strip", { ariaHidden: true }, rows.map((row) => styled(el("span.piece", {}), { hue: hue(row.part), length: 1 }))),
    el("ul", {}, parts.slice(0, MAX_PARTS).map(({ records, share }, part) => el("li", {},
      partTag(parts, part),
      el("span.faint", {}, `part ${part} · ${count(records, "record")} · ${percent(share)} of an epoch · ${number(served.get(part)?.length ?? 0)} ${where}`)))),
    parts.length > MAX_PARTS && el("p.faint", {}, `and ${count(parts.length - MAX_PARTS, "more part")}`));
}

/** Draws each packed row to scale, as its pieces and its padding. */
export function packedRows(length, { rows: pieces, count: all }, open) {
  const rows = Map.groupBy(pieces.entries(), ([, piece]) => piece.packed_row);
  const lastIsCut = pieces.length < all;
  const view = el("div.card.packed", {}, [...rows].map(([row, own]) => {
    const rest = length - own.reduce((sum, [, piece]) => sum + piece.length, 0);
    const restName = lastIsCut && row === pieces.at(-1).packed_row ? ["span.rest", "not shown"] : ["span.rest.pad", `pad ×${rest}`];
    return el("div.strip", { role: "group", ariaLabel: `Row ${row}` },
      own.map(([place, piece]) => {
        const title = `${recordName(piece)}: ${count(piece.length, "value")}`;
        const button = el("button.piece", { title, onclick: open(place) }, `#${piece.record}`);
        return styled(button, { hue: hue(piece.part ?? piece.record), length: piece.length });
      }),
      rest > 0 && styled(el(restName[0], { title: restName[1] }, restName[1]), { length: rest }));
  }));
  rove(view, "ArrowUp", "ArrowDown");
  return view;
}
