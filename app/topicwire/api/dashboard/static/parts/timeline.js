// A topic's timeline, as bars and as a sparkline. The API leaves out empty bins, and gives days after three days.

import { count, DAY, day, HOUR, moment, number } from "../core/format.js";
import { barChart } from "./bar-chart.js";
import { sparkline } from "./sparkline.js";

const LONGEST_HOURLY = 3 * DAY;
const HALF_LIFE = 12 * HOUR;
const SPARK_SPAN = 3 * DAY;
const SPARK_POINTS = 48;
const FEWEST_BARS = 12;
const MOST_BARS = 120;

const binLength = (topic) => (Date.parse(topic.last_seen) - Date.parse(topic.first_seen) > LONGEST_HOURLY ? DAY : HOUR);

export function timelineChart(topic) {
  const length = binLength(topic);
  const starts = topic.timeline.map((bin) => Date.parse(bin.start));
  const span = Math.round((starts.at(-1) - starts[0]) / length) + 1;
  const binsABar = Math.ceil(span / MOST_BARS);
  const padding = Math.max(FEWEST_BARS - span, 0);
  const first = starts[0] - padding * length;
  // Noon stays in its day when the clocks change.
  const name = length === DAY ? (time) => day(time + DAY / 2) : moment;
  const bars = Array.from({ length: Math.ceil(span / binsABar) + padding }, (_, place) => ({
    label: (binsABar > 1 ? `${binsABar} days from ` : "") + name(first + place * binsABar * length),
    value: 0,
  }));
  topic.timeline.forEach((bin, place) => {
    bars[Math.floor(Math.round((starts[place] - first) / length) / binsABar)].value += bin.count;
  });
  const unit = length === DAY ? "day" : "hour";
  return barChart(bars, {
    name: `Articles by ${unit}`,
    spell: (n) => count(n, "article"),
    tick: (n) => number(n),
    leastTop: 2,
  });
}

/** The trend over the stream's last three days, or over the whole life of a topic that was quiet in those. */
export function trendSparkline(topic, clock) {
  const [first, last] = [Date.parse(topic.first_seen), Date.parse(topic.last_seen)];
  const now = Math.max(Date.parse(clock) || 0, last);
  const isPast = now - last > SPARK_SPAN;
  const end = isPast ? last + 2 * HALF_LIFE : now;
  const start = Math.min(end - SPARK_SPAN, isPast ? first - HALF_LIFE : Infinity);
  const times = Array.from({ length: SPARK_POINTS + 1 }, (_, place) => start + ((end - start) * place) / SPARK_POINTS);
  const line = sparkline(
    times.map(trendOf(topic, first, last)),
    isPast ? "Trend while it ran" : "Trend over three days",
  );
  line.classList.toggle("past", isPast);
  return line;
}

/** Articles up to a time, each halved for every half-life since. Those of one bin are spread evenly over it. */
function trendOf(topic, first, last) {
  const length = binLength(topic);
  const rate = Math.LN2 / HALF_LIFE;
  const bins = topic.timeline.map((bin) => {
    const start = Date.parse(bin.start);
    const to = Math.min(start + length, last);
    return { from: Math.min(Math.max(start, first), to - 1), to, count: bin.count };
  });
  const part = ({ from, to, count }, time) =>
    (count / (rate * (to - from))) * (Math.exp(rate * (Math.min(to, time) - time)) - Math.exp(rate * (from - time)));
  return (time) => bins.reduce((sum, bin) => sum + (bin.from < time ? part(bin, time) : 0), 0);
}
