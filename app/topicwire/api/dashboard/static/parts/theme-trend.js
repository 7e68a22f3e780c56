// A theme's trend, as a sparkline and as bars.

import { day, formatted, fractionalCount, moment, number, percent } from "../core/format.js";
import { barChart } from "./bar-chart.js";
import { sparkline } from "./sparkline.js";

export const MEASURES = { documents: "Articles", share: "Share" };

const BINS_PER_REACH = 12;
const MOST_REACH = 3;
const BIN_NAMES = {
  hour: moment,
  day,
  week: (start) => `week of ${day(start)}`,
  month: (start) => formatted(start, { month: "short", year: "numeric" }),
  year: (start) => formatted(start, { year: "numeric" }),
};

export const binName = (start, analysis) => BIN_NAMES[analysis.interval](start);

/**
 * The theme's share of the articles. Counts would show mostly the weekends, and the share of one quiet day is
 * chance, so a long trend takes each share over several bins.
 */
export function themeSparkline({ trend }, analysis) {
  const reach = Math.min(Math.floor(trend.length / BINS_PER_REACH), MOST_REACH);
  const totals = trend.map((_, place) => sum(analysis.topics.map((theme) => theme.trend[place].documents)));
  const sizes = trend.map((bin) => bin.documents);
  const around = (values, place) => sum(values.slice(Math.max(place - reach, 0), place + reach + 1));
  const shares = trend.map((_, place) => around(sizes, place) / (around(totals, place) || 1));
  return sparkline(shares, "Share of articles over time");
}

const sum = (values) => values.reduce((total, value) => total + value, 0);

export function themeChart(theme, analysis, measure) {
  const bars = theme.trend.map((bin) => ({ label: binName(bin.start, analysis), value: bin[measure] }));
  const words =
    measure === "share"
      ? { spell: (share) => `${percent(share)} of all articles`, tick: percent }
      : { spell: (size) => fractionalCount(size, "article"), tick: (size) => number(size), leastTop: 2 };
  return barChart(bars, { name: `${MEASURES[measure]} by ${analysis.interval}`, ...words });
}
