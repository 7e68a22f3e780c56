// Follows a stream's events from a cursor, so that an outage loses none.
// It reads with fetch: an EventSource cannot send a key, and gives up for good at a proxy's 502.

import { get, request } from "./api.js";
import { pause } from "./pacing.js";
import { queryOf } from "./routes.js";

const RETRY_MILLISECONDS = 1000;
const HIDDEN_POLL_MILLISECONDS = 20_000;
// The server sends something every 15 s, so a longer silence is a dead connection.
const SILENCE_MILLISECONDS = 40_000;
const PAGE = 1000;

export class EventFollower {
  #cursor = null;

  constructor(path, { onEvent, onConnection, signal }) {
    Object.assign(this, { path, onEvent, onConnection, signal });
  }

  async run() {
    while (!this.signal.aborted) {
      try {
        // A browser allows six connections to a server. Tabs in the background must not hold them all.
        await (document.hidden && this.#cursor ? this.#poll() : this.#listen());
      } catch (error) {
        if (this.signal.aborted || (error.name === "AbortError" && document.hidden)) continue;
        this.onConnection(false);
        await pause(RETRY_MILLISECONDS);
      }
    }
  }

  async #poll() {
    const page = await get(`${this.path}/events`, { after: this.#cursor, limit: PAGE }, this.signal).catch((error) => {
      if (error.status !== 410) throw error;
      return { items: [{ type: "stream.reset" }], next: null };
    });
    this.onConnection(true);
    page.items.forEach(this.onEvent);
    this.#cursor = page.next;
    if (page.items.length < PAGE && document.hidden) await pause(HIDDEN_POLL_MILLISECONDS);
  }

  async #listen() {
    const connection = new AbortController();
    const hangUp = () => connection.abort();
    const signal = AbortSignal.any([this.signal, connection.signal]);
    document.addEventListener("visibilitychange", () => document.hidden && hangUp(), { signal });
    let watchdog = setTimeout(hangUp, SILENCE_MILLISECONDS);
    try {
      const response = await request(`${this.path}/events/live${queryOf({ after: this.#cursor })}`, { signal });
      for await (const frame of frames(response)) {
        clearTimeout(watchdog);
        watchdog = setTimeout(hangUp, SILENCE_MILLISECONDS);
        this.#cursor = frame.id ?? this.#cursor;
        if (frame.id) this.onConnection(true);
        if (frame.data) this.onEvent(JSON.parse(frame.data));
        if (document.hidden && this.#cursor) return;
      }
      throw new Error("The server ended the stream.");
    } finally {
      clearTimeout(watchdog);
      hangUp();
    }
  }
}

async function* frames(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const texts = (rest + chunk.value).split("\n\n");
    rest = texts.pop();
    for (const text of texts) yield Object.fromEntries(text.split("\n").map((line) => line.split(/: (.*)/s, 2)));
  }
}
