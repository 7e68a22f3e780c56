// Numbers and times as people read them. All times on a page are in one zone: the stream's, whose days the charts show.

import { h } from "./dom.js";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

// The words around them are English, so dates are too, in the reader's own kind if there is one.
const LOCALE = navigator.languages.find((tag) => /^en(-[A-Z]{2})?$/.test(tag)) ?? "en-GB";
const DATE = { day: "numeric", month: "short" };
const CLOCK = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
const formats = new Map();
let zone = "UTC";

/** A zone that this browser does not know gives way to UTC. */
export function useZone(name = "UTC") {
  try {
    formatted(0, { timeZone: name });
    zone = name;
  } catch {
    zone = "UTC";
  }
  document.querySelector("#zone").textContent = `Times are in ${zoneName()}`;
}

export const zoneName = () => zone.replaceAll("_", " ");

export const number = (value, digits = 0) => value.toLocaleString(LOCALE, { maximumFractionDigits: digits });
export const percent = (share) =>
  share > 0 && share < 0.0005 ? "under 0.1%" : `${number(100 * share, share < 0.1 ? 1 : 0)}%`;
export const count = (value, noun, nouns = `${noun}s`) => `${number(value)} ${Math.round(value) === 1 ? noun : nouns}`;

/** An article that is a third about a theme counts as a third, so a small count keeps its fraction. */
export function fractionalCount(value, noun) {
  if (value > 0 && value < 0.005) return `under 0.01 ${noun}s`;
  const shown = number(value, value < 1 ? 2 : value < 10 ? 1 : 0);
  return `${shown} ${noun}${shown === "1" ? "" : "s"}`;
}

/** Ends a message from the server as a sentence. */
export const sentence = (text) => text[0].toUpperCase() + text.slice(1).replace(/(?<![.!?])$/, ".");

export function formatted(time, options) {
  const inZone = { ...options, timeZone: options.timeZone ?? zone };
  const key = JSON.stringify(inZone);
  if (!formats.has(key)) formats.set(key, new Intl.DateTimeFormat(LOCALE, inZone));
  return formats.get(key).format(new Date(time));
}

function year(time, timeZone) {
  const [then, now] = [time, Date.now()].map((one) => formatted(one, { year: "numeric", timeZone }));
  return then === now ? {} : { year: "numeric" };
}

export const day = (time, timeZone) => formatted(time, { ...DATE, ...year(time, timeZone), timeZone });
export const isoDay = (time) =>
  [{ year: "numeric" }, { month: "2-digit" }, { day: "2-digit" }].map((part) => formatted(time, part)).join("-");
export const moment = (time) => formatted(time, { ...DATE, ...year(time), ...CLOCK });

/** How long ago, within a day; otherwise when. */
export function when(time) {
  const age = Date.now() - new Date(time);
  if (age < -MINUTE || age >= DAY) return moment(time);
  if (age < MINUTE) return "just now";
  return age < HOUR ? `${Math.floor(age / MINUTE)} min ago` : `${Math.floor(age / HOUR)} h ago`;
}

export function timeTag(time, spell = when) {
  return h("time", { datetime: time, title: formatted(time, { dateStyle: "full", timeStyle: "long" }) }, spell(time));
}
