// Bars over time. The pointer or the arrow keys choose a bar, whose value is spelled out above.

import { fill, h, svg } from "../core/dom.js";
import { zoneName } from "../core/format.js";

const HEIGHT = 100;
const BAR_WIDTH = 0.78;
const LEAST_HEIGHT = 1.5;

/**
 * `bars` are `{ label, value }`, and may have another `height` and a `note` on it. `spell` gives a value in words, and
 * `tick` gives it for the axis. The chart opens on its `peak`, which is the highest bar unless another is given.
 */
export function barChart(bars, { name, spell, tick, leastTop = 0, peak = highest(bars) }) {
  const values = bars.map((bar) => bar.height ?? bar.value);
  const top = roundedUp(Math.max(...values, leastTop));
  const marks = values.map((value, place) => mark(place, value && Math.max((HEIGHT * value) / top, LEAST_HEIGHT)));
  const readout = h("p.readout", { "aria-hidden": "true" });
  const plot = h(
    "div.plot",
    { tabindex: 0, role: "slider", "aria-label": name, "aria-valuemin": 0, "aria-valuemax": bars.length - 1 },
    svg("svg", { viewBox: `0 0 ${bars.length} ${HEIGHT}`, preserveAspectRatio: "none", "aria-hidden": "true" }, marks),
  );
  const zone = h("span.zone", `${zoneName()} time`);
  let chosen = peak.place;

  function choose(place) {
    marks[chosen].classList.remove("chosen");
    chosen = Math.min(Math.max(place, 0), bars.length - 1);
    marks[chosen].classList.add("chosen");
    const { label, value, note } = bars[chosen];
    const notes = [chosen === peak.place && peak.note, note].filter(Boolean).map((text) => ` · ${text}`);
    fill(readout, h("strong", spell(value)), ` ${label}`, notes, zone);
    Object.assign(plot, { ariaValueNow: chosen, ariaValueText: `${label}: ${spell(value)}` });
  }

  function point(event) {
    const { left, width } = plot.getBoundingClientRect();
    choose(Math.floor((bars.length * (event.clientX - left)) / width));
  }

  // A tap makes no move.
  plot.addEventListener("pointerdown", point);
  plot.addEventListener("pointermove", point);
  plot.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && choose(peak.place));
  plot.addEventListener("keydown", (event) => {
    const place = { ArrowLeft: chosen - 1, ArrowRight: chosen + 1, Home: 0, End: bars.length }[event.key];
    if (place === undefined) return;
    event.preventDefault();
    choose(place);
  });
  choose(peak.place);
  const ends = new Set([0, Math.floor(bars.length / 2), bars.length - 1]);
  const labels = [...ends].map((place) => bars[place].label);
  return h("div.chart", readout, axis("y", [top, top / 2, 0].map(tick)), plot, axis("x", labels));
}

function highest(bars) {
  const values = bars.map((bar) => bar.value);
  const place = values.indexOf(Math.max(...values));
  return { place, note: values.lastIndexOf(values[place]) === place && "the peak" };
}

const mark = (place, height) =>
  svg("rect", { x: place + (1 - BAR_WIDTH) / 2, y: HEIGHT - height, width: BAR_WIDTH, height });

const axis = (name, labels) =>
  h(
    `div.${name}-axis`,
    { "aria-hidden": "true" },
    labels.map((text) => h("span", text)),
  );

/** The next round number whose half is round too. */
function roundedUp(value) {
  const unit = 10 ** Math.floor(Math.log10(value || 1));
  return unit * ([1, 2, 4, 6, 8].find((step) => step * unit >= value) ?? 10);
}
