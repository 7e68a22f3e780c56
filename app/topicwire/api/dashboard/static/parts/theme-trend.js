// A theme's trend, as a sparkline and as bars.

import { day, formatted, fractionalCount, moment, number, percent } from "../core/format.js";
import { barChart } from "./bar-chart.js";
import { sparkline } from "./sparkline.js";

export const MEASURES = { documents: "Articles", share: "Share" };

// A bin with less than this part of the usual number of articles has a share that is mostly chance.
const THIN_BIN = 0.25;
const BIN_NAMES = {
  hour: moment,
  day,
  week: (start) => `week of ${day(start)}`,
  month: (start) => formatted(start, { month: "short", year: "numeric" }),
  year: (start) => formatted(start, { year: "numeric" }),
};

export const binName = (start, analysis) => BIN_NAMES[analysis.interval](start);

export const themeSparkline = (theme, analysis) =>
  sparkline(
    steadied(theme, analysis).map(({ share }) => share),
    "Share of articles over time",
  );

/**
 * The theme's share of each bin, blended with a bin of the median size in which it has its usual share.
 * So one article of two is no peak. The server finds where a theme stood out in the same way.
 */
function steadied({ trend }, analysis) {
  const totals = trend.map((_, place) => sum(analysis.topics.map((theme) => theme.trend[place].documents)));
  const blend = median(totals.filter(Boolean));
  const usual = sum(trend.map((bin) => bin.documents)) / (sum(totals) || 1);
  return totals.map((total, place) => ({
    share: total && (trend[place].documents + blend * usual) / (total + blend),
    isThin: total < THIN_BIN * blend,
  }));
}

const sum = (values) => values.reduce((total, value) => total + value, 0);

function median(values) {
  const [sorted, middle] = [values.toSorted((a, b) => a - b), (values.length - 1) / 2];
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

export function themeChart(theme, analysis, measure) {
  const steady = steadied(theme, analysis);
  const bars = theme.trend.map((bin, place) => {
    const { share, isThin } = steady[place];
    const isLowered = measure === "share" && isThin && share < bin.share;
    const lowered = isLowered && { height: share, note: "too few articles to draw in full" };
    return { label: binName(bin.start, analysis), value: bin[measure], ...lowered };
  });
  const words =
    measure === "share"
      ? { spell: (share) => `${percent(share)} of all articles`, tick: percent }
      : { spell: (size) => fractionalCount(size, "article"), tick: (size) => number(size), leastTop: 2 };
  const place = theme.trend.findIndex((bin) => Date.parse(bin.start) === Date.parse(theme.peak));
  const peak = place < 0 ? undefined : { place, note: "where it stood out" };
  return barChart(bars, { name: `${MEASURES[measure]} by ${analysis.interval}`, peak, ...words });
}
