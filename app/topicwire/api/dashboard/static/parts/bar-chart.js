// Bars over time. The pointer or the arrow keys choose a bar, whose value is spelled out above.

import { fill, h, svg } from "../core/dom.js";
import { zoneName } from "../core/format.js";

const HEIGHT = 100;
const BAR_WIDTH = 0.78;
const LEAST_HEIGHT = 1.5;

/** `bars` are `{ label, value }`. `spell` gives a value in words, and `tick` gives it for the axis. */
export function barChart(bars, { name, spell, tick, leastTop = 0 }) {
  const values = bars.map((bar) => bar.value);
  const peak = values.indexOf(Math.max(...values));
  const hasOnePeak = values.lastIndexOf(values[peak]) === peak;
  const top = roundedUp(Math.max(values[peak], leastTop));
  const marks = values.map((value, place) => mark(place, value && Math.max((HEIGHT * value) / top, LEAST_HEIGHT)));
  const readout = h("p.readout", { "aria-hidden": "true" });
  const plot = h(
    "div.plot",
    { tabindex: 0, role: "slider", "aria-label": name, "aria-valuemin": 0, "aria-valuemax": bars.length - 1 },
    svg("svg", { viewBox: `0 0 ${bars.length} ${HEIGHT}`, preserveAspectRatio: "none", "aria-hidden": "true" }, marks),
  );
  const zone = h("span.zone", `${zoneName()} time`);
  let chosen = peak;

  function choose(place) {
    marks[chosen].classList.remove("chosen");
    chosen = Math.min(Math.max(place, 0), bars.length - 1);
    marks[chosen].classList.add("chosen");
    const { label, value } = bars[chosen];
    fill(readout, h("strong", spell(value)), ` ${label}`, chosen === peak && hasOnePeak && " · the peak", zone);
    Object.assign(plot, { ariaValueNow: chosen, ariaValueText: `${label}: ${spell(value)}` });
  }

  function point(event) {
    const { left, width } = plot.getBoundingClientRect();
    choose(Math.floor((bars.length * (event.clientX - left)) / width));
  }

  // A tap makes no move.
  plot.addEventListener("pointerdown", point);
  plot.addEventListener("pointermove", point);
  plot.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && choose(peak));
  plot.addEventListener("keydown", (event) => {
    const place = { ArrowLeft: chosen - 1, ArrowRight: chosen + 1, Home: 0, End: bars.length }[event.key];
    if (place === undefined) return;
    event.preventDefault();
    choose(place);
  });
  choose(peak);
  const ends = new Set([0, Math.floor(bars.length / 2), bars.length - 1]);
  const labels = [...ends].map((place) => bars[place].label);
  return h("div.chart", readout, axis("y", [top, top / 2, 0].map(tick)), plot, axis("x", labels));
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
