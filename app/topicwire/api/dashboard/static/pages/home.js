// The address without a stream: it leads to one, as soon as there is one.

import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { repeat } from "../core/pacing.js";
import { preference } from "../core/preferences.js";
import { link, recall, redirect, remember } from "../core/routes.js";
import { setTitle } from "../core/title.js";
import { feedPanelInUse } from "../parts/feed-form.js";
import { button } from "../parts/forms.js";
import { empty } from "../parts/states.js";
import { chooseStream } from "../parts/stream-switcher.js";

const LOOK_MILLISECONDS = 2000;
const USUAL_NAME = "news";

export const lastStream = preference("stream");

export async function home({ may_write: writes, streams: opened }, signal) {
  const found = await firstStream();
  const name = found ?? (opened.includes("*") ? USUAL_NAME : opened.find((one) => !one.endsWith("*")));
  if (name) {
    redirect(link(name));
    return remember({ isGuess: !found });
  }
  awaitStream(signal);
  setTitle("No streams yet");
  const starts = opened.map((one) => `“${one.slice(0, -1)}”`).join(" or ");
  const page = empty("No streams yet", `Your key opens the streams whose names begin with ${starts}.`);
  if (writes) page.append(button("Start a stream…", () => chooseStream()));
  return h("div.panel", page);
}

/** The reader did not choose a stream whose name was only a guess. So it gives way to the first real one. */
export const leaveGuess = (stream, signal) => recall("isGuess") && awaitStream(signal, () => !stream.info);

function awaitStream(signal, isWanted = () => true) {
  async function look() {
    const name = isWanted() && (await firstStream());
    if (name && isWanted() && !feedPanelInUse()) redirect(link(name));
  }
  repeat(look, LOOK_MILLISECONDS, signal);
}

async function firstStream() {
  const { items } = await get("v1/streams", { limit: 1000 });
  const known = items.find(({ name }) => name === lastStream.get()) ?? items.find((item) => item.document_count);
  return (known ?? items[0])?.name;
}
