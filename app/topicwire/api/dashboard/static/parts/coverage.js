// What a query finds in a period: over time, by outlet, and beside other queries.

import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { count, day, moment, number, percent } from "../core/format.js";
import { link } from "../core/routes.js";
import { visitSignal } from "../core/visit.js";
import { barChart } from "./bar-chart.js";
import { panel } from "./layout.js";
import { barList } from "./words.js";

const SHOWN_OUTLETS = 10;
const INDEX_MILLISECONDS = 2000;
const LABELS = { hour: moment, day, week: (start) => `week of ${day(start)}` };

export function readCoverage(stream, queries, options) {
  const query = new URLSearchParams([...queries.map((q) => ["q", q]), ...Object.entries({ limit: 0, ...options })]);
  return get(`${stream.path}/coverage?${query}`);
}

export function coverageChart({ bins }, interval) {
  const bars = bins.map(({ start, document_count }) => ({ label: LABELS[interval](start), value: document_count }));
  return barChart(bars, {
    name: `Articles by ${interval}`,
    spell: (n) => count(n, "article"),
    tick: (n) => number(n),
    leastTop: 2,
  });
}

/** Each leads to its articles: those that a search with these options finds. */
export function outletsPanel({ sources }, stream, search) {
  const named = sources.filter(({ source }) => source);
  const rows = named.slice(0, SHOWN_OUTLETS).map(({ source, document_count }) => ({
    name: source,
    href: link(stream.name, "search", { ...search, source }),
    value: document_count,
    text: number(document_count),
  }));
  const rest = named.length - rows.length;
  return rows.length > 0 && panel("Outlets", barList(rows), rest > 0 && h("p.hint", `And ${count(rest, "other")}.`));
}

/** Such as "+25%". */
export function changeOf(now, before) {
  if (now === before) return "no change";
  return before ? `${now > before ? "+" : "−"}${percent(Math.abs(now - before) / before)}` : "from none";
}

let nextRead;

/** The search index catches up without an event. Gives a note for the reader if it is behind. */
export function awaitIndex({ progress }, refresh) {
  const signal = visitSignal();
  clearTimeout(nextRead);
  if (progress === 1) return false;
  nextRead = setTimeout(() => signal.aborted || refresh().catch(() => {}), INDEX_MILLISECONDS);
  return `only about ${percent(progress)} of the stream is indexed so far`;
}
