// A batch's values as a table.

import { el, rove, shape, table } from "./dom.js";
import { partTag } from "./makeup.js";

export const typeOf = (feature) => el("span.type", {}, `${feature.dtype} ${shape(feature.shape)}`);

/** Gives a batch's features in the order of some names, each with its place among a row's cells. */
export function columnsOf({ features }, order) {
  const places = new Map(order.map((name, place) => [name, place]));
  return features.map((feature, cell) => ({ ...feature, cell })).sort((a, b) => places.get(a.name) - places.get(b.name));
}

export function values(preview, open) {
  const { rows } = preview.batch;
  const columns = columnsOf(preview.batch, preview.order);
  const kinds = columns.map((column) => kindOf(column, rows[0]?.cells[column.cell]));
  const packed = rows[0]?.packed_row !== undefined;
  const heading = (name, ...children) => el(name, { scope: "col" }, children);
  const view = table("Values",
    [
      packed && heading("th.number", "Row"), heading("th", "Record"), preview.parts && heading("th", "Part"),
      columns.map((column, i) => heading(`th${kinds[i]}`, column.name, typeOf(column))),
    ],
    rows.map((row, place) => [
      packed && el("td.number.faint", {}, String(row.packed_row)),
      el("th", { scope: "row" },
        el("button.link", { ariaLabel: `Show record ${row.record}`, onclick: open(place) }, String(row.record)),
        row.filler && el("span.type", {}, "filler")),
      preview.parts && el("td", {}, partTag(preview.parts, row.part)),
      columns.map((column, i) => el(`td${kinds[i]}`, {}, value(row.cells[column.cell]))),
    ]));
  rove(view.querySelector("tbody"), "ArrowUp", "ArrowDown");
  return view;
}

const kindOf = ({ dtype, shape: sizes }, cell) => (/int|float/.test(dtype) && sizes.length === 1 && !cell?.shape ? ".number" : "");

export function value({ text, shape: sizes, padding, tail }) {
  return [
    text !== undefined && el("span.value", { title: text.length > 40 ? text : "" }, text),
    (sizes || tail) && el("span.extent", {},
      sizes && el("span", {}, sizes.length === 1 ? `length ${sizes[0]}` : sizes.join(" × ")),
      tail && el("span.tail", { title: "These are stored in the record, and are served as data. If they are padding, trim drops them." }, `ends in ${tail}`),
      padding && el("span.padding", {}, `pad ${padding}`)),
  ];
}
