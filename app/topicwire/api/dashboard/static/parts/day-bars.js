// A burst's last days as small bars. A day without documents keeps its place.

import { h } from "../core/dom.js";
import { count, DAY, day, formatted, percent } from "../core/format.js";

const FEWEST_DAYS = 7;
const MOST_DAYS = 30;

export function dayBars(trajectory) {
  const uses = new Map(trajectory.map((use) => [Date.parse(use.date), use]));
  const last = Date.parse(trajectory.at(-1).date);
  const length = Math.min(Math.max((last - Date.parse(trajectory[0].date)) / DAY + 1, FEWEST_DAYS), MOST_DAYS);
  const days = Array.from({ length }, (_, place) => last - (length - 1 - place) * DAY);
  const top = Math.max(...days.map((time) => uses.get(time)?.share ?? 0));
  const bar = (use) => h("i", { style: use ? { height: `${(100 * use.share) / top}%` } : { visibility: "hidden" } });
  const spelled = days.filter((time) => uses.get(time)?.count).map((time) => spell(time, uses.get(time)));
  return [
    h(
      "div.day-bars",
      { role: "img", "aria-label": spelled.join("; ") },
      days.map((time) => bar(uses.get(time))),
    ),
    h(
      "div.x-axis",
      { "aria-hidden": "true" },
      // A phone has no room for the year.
      [days[0], last].map((time) => h("span", formatted(time, { day: "numeric", month: "short", timeZone: "UTC" }))),
    ),
  ];
}

const spell = (time, use) => `${day(time, "UTC")}: ${count(use.count, "article")}, ${percent(use.share)}`;
