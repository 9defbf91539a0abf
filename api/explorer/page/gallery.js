// Images, with their padding, masks, boxes and keypoints.

import { el, rove, shape, styled } from "./dom.js";

export const recordName = ({ record, part }) => (part === undefined ? `#${record}` : `part ${part} #${record}`);

/** Takes a batch and, unless its images are to be inert, what gives the handler for a click on one of its rows. */
export function gallery({ features, rows }, open) {
  const thumbnails = rows.flatMap((row) => row.thumbnails ?? []);
  const named = new Set(thumbnails.map((thumbnail) => thumbnail.feature)).size > 1;
  const grouped = open && rows.some((row) => row.thumbnails?.length > 1);
  const grid = el(grouped ? "div.gallery.grouped" : "div.gallery", {}, rows.map((row, i) => {
    const tiles = row.thumbnails?.map((thumbnail) => tile(row, thumbnail, named && features[thumbnail.feature].name, open?.(i)));
    return grouped && tiles ? el("div.views", {}, tiles) : tiles;
  }));
  grid.dataset.tiles = thumbnails.length <= 1 ? "one" : thumbnails.length <= 6 ? "few" : "many";
  if (open) rove(grid, "ArrowUp", "ArrowDown");
  return grid;
}

function tile(row, thumbnail, name, onclick) {
  const { index, size, image } = thumbnail;
  const about = [recordName(row), image ? size.join("×") : "padding", index && shape(index), row.filler && "filler"].filter(Boolean).join(" · ");
  return el("figure", {},
    onclick ? el("button", { ariaLabel: `Enlarge record ${row.record}`, onclick }, canvas(thumbnail)) : canvas(thumbnail),
    el("figcaption", {},
      name && el("strong", { title: name }, name),
      el("span.faint", { title: about }, about),
      onclick && el("span", { title: row.caption }, row.caption)));
}

function canvas({ size: [height, width], padded, image, mask, boxes = [], points = [] }) {
  const picture = image && el("span.picture", {},
    el("img", { src: image, alt: "" }),
    mask && el("img.mask", { src: mask, alt: "" }),
    boxes.map(({ corners: [left, top, right, bottom], label, color }) =>
      styled(el("span.box", {}, label && el("span", {}, label)),
        { color, left: left / width, top: top / height, right: right / width, bottom: bottom / height })),
    points.map(({ x, y, number, color }) =>
      styled(el("span.point", { title: `point ${number}` }), { color, left: x / width, top: y / height })));
  const frame = el(Math.max(...padded) <= 128 ? "span.canvas.tiny" : "span.canvas", {}, picture);
  const aspect = padded[1] / padded[0] || 1;
  return styled(frame, { aspect, "own-aspect": width / height || aspect, across: width / padded[1], down: height / padded[0] });
}
