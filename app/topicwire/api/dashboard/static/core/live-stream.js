// The stream being shown: its counts, its connection, the topics that arrive, and a signal when anything changes.

import { get } from "./api.js";
import { EventFollower } from "./events.js";
import { paced, repeat } from "./pacing.js";
import { countUnseen } from "./title.js";

// A document that joins a topic raises no event, so the counts are polled too.
const POLL_MILLISECONDS = 4000;
// Times such as "5 min ago" grow old even if nothing happens.
const REDRAW_MILLISECONDS = 60_000;
const MOST_ARRIVALS = 200;

export class LiveStream extends EventTarget {
  /** Settings and counts, or null while the stream does not exist. */
  info = null;
  /** "connecting", "live", "away" or "deleted". */
  connection = "connecting";
  /** When each topic was announced, by id, oldest first. It starts empty. */
  arrivals = new Map();

  #reads = 0;
  #newestRead = 0;
  #life = new AbortController();
  #hasEvents = null;
  #hasAnswers = true;
  #hasExisted = false;
  #readSoon = paced(() => this.read(), this.#life.signal);

  constructor(name) {
    super();
    this.name = name;
    this.path = `v1/streams/${name}`;
    const { signal } = this.#life;
    const onEvent = (event) => this.#hear(event);
    const onConnection = (isUp) => this.#connect(isUp, this.#hasAnswers);
    new EventFollower(this.path, { onEvent, onConnection, signal }).run();
    repeat(() => this.read(), POLL_MILLISECONDS, signal);
    repeat(async () => this.#tell("change"), REDRAW_MILLISECONDS, signal);
    document.addEventListener("visibilitychange", () => this.#tell("change"), { signal });
  }

  close() {
    this.#life.abort();
  }

  /** Runs `refresh` after changes, while the tab is shown and until the signal. Returns a way to ask for a run. */
  onChange(refresh, signal) {
    const trigger = paced(refresh, signal);
    this.addEventListener("change", () => document.hidden || trigger(), { signal });
    return trigger;
  }

  /** A page of one of the stream's lists, which are empty until it exists. */
  async list(name, query) {
    return this.info ? get(`${this.path}/${name}`, query) : { items: [], next: null };
  }

  /** All the items of such a list. */
  async all(name, after) {
    const { items, next } = await this.list(name, { limit: 1000, after });
    return next ? [...items, ...(await this.all(name, next))] : items;
  }

  async read() {
    const turn = ++this.#reads;
    const info = await get(this.path, {}, this.#life.signal).catch((error) => {
      if (error.status === 404) return null;
      this.#connect(this.#hasEvents, false);
      throw error;
    });
    // An answer that was overtaken could make a new stream look deleted.
    if (turn < this.#newestRead) return;
    const before = this.info;
    [this.info, this.#newestRead] = [info, turn];
    this.#hasExisted ||= Boolean(info);
    this.#connect(this.#hasEvents, true);
    // Deleted, made again, or moved to another zone: nothing that a page has drawn holds any longer.
    if (before && ["created_at", "timezone"].some((field) => before[field] !== info?.[field])) this.#tell("replaced");
    if (info && !before) this.#tell("created");
    if (JSON.stringify(info) !== JSON.stringify(before)) this.#tell("change");
  }

  #connect(hasEvents, hasAnswers) {
    [this.#hasEvents, this.#hasAnswers] = [hasEvents, hasAnswers];
    const reached = this.#hasExisted && !this.info ? "deleted" : hasEvents ? "live" : "connecting";
    const connection = hasEvents === false || !hasAnswers ? "away" : reached;
    if (hasEvents && !hasAnswers) this.#readSoon();
    if (connection === this.connection) return;
    this.connection = connection;
    this.#tell("connection");
    if (connection === "live") this.#tell("change");
  }

  #hear({ type, data }) {
    if (type === "topic.created") this.#arrive(data.topic_id);
    if (type === "topic.merged") this.arrivals.delete(data.topic_id);
    if (type === "stream.reset") this.arrivals.clear();
    this.#readSoon();
    this.#tell("change");
  }

  #arrive(id) {
    this.arrivals.set(id, Date.now());
    if (this.arrivals.size > MOST_ARRIVALS) this.arrivals.delete(this.arrivals.keys().next().value);
    countUnseen();
  }

  #tell(type) {
    this.dispatchEvent(new Event(type));
  }
}
