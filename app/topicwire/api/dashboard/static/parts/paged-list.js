// A list that shows a page, shows more on request, and refreshes all that it shows.

import { fill, h } from "../core/dom.js";
import { sentence } from "../core/format.js";
import { patch } from "../core/patch.js";
import { recall, remember } from "../core/routes.js";
import { button } from "./forms.js";
import { failure, toast } from "./states.js";

const RETRY_MILLISECONDS = 3000;
const DEFAULTS = { size: 25, largestPage: 1000, keyOf: (item) => item.id, onPage() {} };

/** A page of a list that is all at hand. */
export function pageOf(items, { after, limit }) {
  const end = (after ?? 0) + limit;
  return { items: items.slice(after ?? 0, end), next: end < items.length ? end : null };
}

export class PagedList {
  items = [];
  #next = null;
  #wanted;
  #turn = 0;
  #loading;
  #retry;
  #ending = h("div.list-end");
  #more = button("Show more", () => this.#showMore());

  /**
   * `fetch({ after, limit })` gives a page; `draw(items)` gives rows with a `data-key`; `empty()` stands in for none.
   * `onPage(page)` sees each page that is shown, and null after a failure.
   * A list with a `memory` is as long as it was when the reader comes back to it.
   */
  constructor(options) {
    this.options = { ...DEFAULTS, ...options };
    this.#wanted = (options.memory && recall(options.memory)) || this.options.size;
    this.rows = h(`ol.${options.look ?? "rows"}`, { "aria-label": options.name });
    this.element = h("div.list", this.rows, this.#ending);
  }

  async refresh() {
    await this.#load([], null);
    return this;
  }

  /** Starts again from one page, after the filters have changed. */
  async restart() {
    this.#wanted = this.options.size;
    this.element.ariaBusy = "true";
    await this.refresh().catch((error) => {
      fill(this.rows);
      this.options.onPage(null);
      patch(
        this.#ending,
        failure(error, () => this.restart()),
      );
      this.element.ariaBusy = "false";
      if (error.isPassing) this.#tryAgainSoon();
    });
  }

  /** Shows as many pages as it takes to show this item. */
  async reveal(key) {
    await this.refresh();
    while (this.#next && !this.items.some((item) => this.options.keyOf(item) === key)) {
      this.#wanted = 2 * this.items.length;
      await this.#load(this.items, this.#next);
    }
  }

  redraw() {
    patch(this.rows, this.options.draw(this.items));
    patch(this.#ending, this.items.length ? this.#next && this.#more : this.options.empty());
  }

  async #showMore() {
    const shown = this.rows.children.length;
    this.#wanted = this.items.length + this.options.size;
    if (this.options.memory) remember({ [this.options.memory]: this.#wanted });
    await this.#load(this.items, this.#next).catch((error) => toast(sentence(error.message)));
    this.rows.children[shown]?.querySelector("a, input")?.focus({ preventScroll: true });
  }

  /** After an outage, or while the search index is behind. Neither ends with an event. */
  #tryAgainSoon() {
    const again = (error) => error.isPassing && this.#tryAgainSoon();
    clearTimeout(this.#retry);
    this.#retry = setTimeout(() => this.element.isConnected && this.refresh().catch(again), RETRY_MILLISECONDS);
  }

  #load(known, after) {
    this.#loading = this.#fetch(known, after);
    return this.#loading;
  }

  async #fetch(known, after) {
    const { fetch, keyOf, largestPage, onPage } = this.options;
    const turn = ++this.#turn;
    // An item that moves while we page can come twice.
    const items = new Map(known.map((item) => [keyOf(item), item]));
    do {
      const asked = fetch({ after, limit: Math.min(this.#wanted - items.size, largestPage) });
      const page = await asked.catch((error) => turn !== this.#turn || Promise.reject(error));
      // Overtaken by a newer load, which our caller now waits for.
      if (turn !== this.#turn) return this.#loading;
      onPage(page);
      if (page.progress < 1) this.#tryAgainSoon();
      for (const item of page.items) items.set(keyOf(item), item);
      after = page.next;
    } while (after && items.size < this.#wanted);
    [this.items, this.#next] = [[...items.values()], after];
    this.element.ariaBusy = "false";
    this.redraw();
  }
}
