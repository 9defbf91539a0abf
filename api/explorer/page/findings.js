// Shows what inspecting the files found.

import { $, count, el, latest, number, problemCard, shape, show, table, warnings } from "./dom.js";
import { withIndexing } from "./indexing.js";
import { parseExact } from "./json.js";
import { labelShares } from "./labels.js";
import { request, requestJSON } from "./server.js";
import { meaning, partOf } from "./specs.js";

const HEADINGS = [["th", "Feature"], ["th", "Kind"], ["th.number", "Missing"], ["th", "Found"]];

const inspecting = latest();
// A spec, the report on its files or on each part of its mix, and its labels' counts.
let known = null;

export async function inspect(body, signal) {
  const text = await (await withIndexing(body, request("v1/inspect", { body, signal }))).text();
  return { text, report: JSON.parse(text) };
}

/** Clears the tab. It takes reports that are at hand already. */
export function forgetFindings(instead = null) {
  inspecting();
  known = instead;
  show($("findings"));
}

const isKnown = (spec) => known !== null && meaning(known.spec) === meaning(spec);

export const warningsOf = (spec) => (isKnown(spec) ? known.reports.flatMap((report) => report.warnings) : []);

/** Inspecting reads every record, so it waits until someone looks. */
export async function refreshFindings(spec) {
  if ($("findings").hidden || !spec) return;
  const signal = inspecting();
  try {
    if (!isKnown(spec)) {
      show($("findings"), el("p.faint", {}, "Reading the records…"));
      const reports = [];
      for (const part of partsOf(spec)) reports.push((await inspect(part, signal)).report);
      known = { spec, reports };
    }
    show($("findings"), known.reports.map((report) => findings(report, known.reports.length > 1)));
    known.labels ??= await withIndexing(spec, requestJSON("v1/labels", { body: spec, signal }));
    $("findings").append(labelShares(known.labels));
  } catch (problem) {
    if (signal.aborted) return;
    if (!isKnown(spec)) show($("findings"));
    if (!$("problem").checkVisibility()) $("findings").append(problemCard(problem));
  }
}

function partsOf(text) {
  const spec = meaning(text) && parseExact(text);
  return spec?.mix?.map((_, i) => JSON.stringify(partOf(spec, i))) ?? [text];
}

function findings(report, named) {
  const rows = report.order.map((name) => [name, report.features[name]]).map(([name, finding]) => [
    el("th", { scope: "row" }, name, el("span.type", {}, `${finding.dtype} ${shape(finding.shape)}`)),
    el("td", {}, finding.kind),
    el("td.number", {}, number(finding.missing)),
    el("td.prose", {}, facts(finding).map((fact) => el("p", {}, fact)), finding.notes?.map((note) => el("p.faint", {}, note))),
  ]);
  return [
    el("div.heading", {}, el("h2", {}, named && `${report.spec.files}: `, count(report.records, "record")),
      el("p.faint", {}, `${count(report.files, "file")} · ${report.format} · before any split or filter`)),
    warnings(report.warnings),
    table("Findings", HEADINGS.map(([tag, name]) => el(tag, { scope: "col" }, name)), rows),
  ];
}

const span = ([least, most]) => (least === most ? `${least}` : `${least} to ${most}`);

// A range is for orientation, and a double cannot hold every int64, so what is not exact is cut short.
const brief = (n) => (Number.isSafeInteger(n) ? n : Math.abs(n) > 1e15 ? n.toExponential(5) : Number(n.toPrecision(6)));

function facts({ range, mean, std, length, images }) {
  return [
    range && `range ${span(range.map(brief))}`,
    mean !== undefined && `mean ${brief(mean)}, standard deviation ${brief(std)}`,
    length && `${span(length)} in a record`,
    images && `height ${span(images.height)}, width ${span(images.width)}`,
    images && `${Object.entries(images.kinds).map(([kind, n]) => `${n} ${kind}`).join(", ")} in a sample of ${images.sampled}`,
  ].filter(Boolean);
}
