// Topics' pictures. The server fetches them, but its address is often the reader's too, so the reader must ask first.
// They are drawn on a canvas, because an <img> cannot send the key.

import { request } from "../core/api.js";
import { h } from "../core/dom.js";
import { preference } from "../core/preferences.js";
import { queryOf } from "../core/routes.js";
import { visitSignal } from "../core/visit.js";
import { button, confirm } from "./forms.js";

const WIDEST = 800;
// Narrower ones are icons, or the dots that count readers.
const NARROWEST = 100;
const MOST_KEPT = 40;
const WARNING =
  "The server fetches each picture from its publisher. If the server is your own computer or in your own network, " +
  "publishers see your address, and which of their stories are on your page.";

const choice = preference("pictures");
// By address, oldest first: a bitmap, or null if there is none to show.
const kept = new Map();
// Two at a time: a browser allows six connections to a server, and a slow publisher must not hold them all.
const lanes = [Promise.resolve(), Promise.resolve()];

const areWanted = () => choice.get() === "on";

export function pictureSwitch(stories, redraw) {
  const choose = (value) => async () => {
    choice.set(value);
    redraw();
  };
  if (areWanted()) return button("Hide pictures", choose(null));
  const offer = () => confirm("Show pictures in this browser?", WARNING, "Show", choose("on"));
  return stories.some((story) => story.image) && button("Show pictures…", offer);
}

/** It holds its place while it loads, and goes if it cannot be shown. */
export function picture(stream, topicId, url) {
  if (!url || !areWanted()) return null;
  const canvas = h("canvas.picture", { "data-url": url, "aria-hidden": "true" });
  const path = `dashboard/streams/${stream.name}/topics/${topicId}/picture${queryOf({ url })}`;
  const signal = visitSignal();
  const draw = async () => signal.aborted || !areWanted() || paint(canvas, await bitmapAt(url, path, signal));
  // Later in any case, so that `patch` sees the same markup each time.
  if (kept.has(url)) draw();
  else lanes.push(lanes.shift().then(draw));
  return canvas;
}

async function bitmapAt(url, path, signal) {
  if (kept.has(url)) return kept.get(url);
  const bitmap = await load(path, signal).catch(() => null);
  if (!signal.aborted) kept.set(url, bitmap);
  if (kept.size > MOST_KEPT) kept.delete(kept.keys().next().value);
  return bitmap;
}

async function load(path, signal) {
  const whole = await createImageBitmap(await (await request(path, { cache: "default", signal })).blob());
  const size = { resizeWidth: Math.min(whole.width, WIDEST), resizeQuality: "high" };
  const small = whole.width >= NARROWEST ? await createImageBitmap(whole, size) : null;
  whole.close();
  return small;
}

function paint(canvas, bitmap) {
  if (!bitmap) return canvas.remove();
  Object.assign(canvas, { width: bitmap.width, height: bitmap.height });
  canvas.getContext("2d").drawImage(bitmap, 0, 0);
}
