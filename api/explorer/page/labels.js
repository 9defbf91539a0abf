// Each label's share of the data.

import { count, el, number, percent, styled } from "./dom.js";

const FIRST = 10;

/** Takes an answer of /v1/labels. */
export function labelShares({ records, counted, sampled, labels }) {
  const basis = sampled ? `a sample of ${number(counted)} of an epoch's ${count(records, "record")}` : `an epoch of ${count(counted, "record")}`;
  return el("div.labels", {},
    labels.length > 0 && el("div.heading", {}, el("h2", {}, "Labels"), el("p.faint", {}, `in ${basis}`)),
    labels.map(card));
}

function card({ feature, counts }) {
  const total = counts.reduce((sum, label) => sum + label.count, 0);
  const list = (labels) => el("ul.shares", {}, labels.map(({ value, count: n }) => el("li", {},
    el("span.value", { title: value }, value),
    styled(el("span.share", {}), { share: n / counts[0].count }),
    el("span.faint", {}, `${percent(n / total)} · ${number(n)}`))));
  const rest = counts.slice(FIRST);
  return el("section.card", { ariaLabel: `Shares of ${feature}` },
    el("h3", {}, feature),
    list(counts.slice(0, FIRST)),
    rest.length > 0 && el("details", {}, el("summary.faint", {}, `${number(rest.length)} more`), list(rest)));
}
