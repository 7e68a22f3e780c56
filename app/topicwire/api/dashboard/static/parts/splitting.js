// Choosing articles, and parting them from the rest of their topic.

import { send } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { count } from "../core/format.js";
import { titleOf } from "./reader.js";
import { button, form, submit } from "./forms.js";
import { toast } from "./states.js";
import { topicLink } from "./topic-row.js";

export class Splitting {
  bar = h("div.action-bar");
  /** The ids chosen, or null when not splitting. */
  #chosen = null;
  #tally = h("p", { role: "status" });
  #confirm = submit("Split off");

  constructor(stream, topicId, { redraw, refresh }) {
    Object.assign(this, { stream, topicId, redraw, refresh });
  }

  begin() {
    this.#chosen ??= new Set();
    const cancel = button("Cancel", () => this.#end());
    fill(
      this.bar,
      form(() => this.#split(), h("div.inline", this.#tally, cancel, this.#confirm)),
    );
    this.#count();
    this.redraw();
    document.querySelector(".article input")?.focus();
  }

  /** One for an article and its copies, which go together. */
  checkbox(articles) {
    if (!this.#chosen) return null;
    const onchange = ({ target }) => {
      for (const { id } of articles) this.#chosen[target.checked ? "add" : "delete"](id);
      this.#count();
    };
    const name = `Choose ${titleOf(articles[0])}`;
    const box = h("input", { type: "checkbox", "aria-label": name, "data-stop": true, onchange });
    box.checked = articles.some(({ id }) => this.#chosen.has(id));
    if (box.checked) for (const { id } of articles) this.#chosen.add(id);
    return h("label.choice", box);
  }

  #count() {
    const { size } = this.#chosen;
    const days = count(this.stream.info.window_days, "day");
    fill(
      this.#tally,
      size ? `${count(size, "article")} chosen` : `Choose articles of the last ${days} that are another story.`,
    );
    this.#confirm.disabled = !size;
  }

  async #split() {
    const path = `${this.stream.path}/topics/${this.topicId}/split`;
    const { new_topic: part } = await send("POST", path, { document_ids: [...this.#chosen] });
    this.#end();
    const there = h("a", { href: topicLink(this.stream, part.id) }, "a new topic");
    toast(`Moved ${count(part.document_count, "article")} to `, there, ".");
    await this.refresh();
  }

  #end() {
    this.#chosen = null;
    fill(this.bar);
    this.redraw();
    document.querySelector("main").focus({ preventScroll: true });
  }
}
