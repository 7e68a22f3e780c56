// Choosing articles, and parting them from the rest of their topic.

import { get, send } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { count } from "../core/format.js";
import { titleOf } from "./reader.js";
import { button, form, submit } from "./forms.js";
import { toast } from "./states.js";
import { topicLink } from "./topic-row.js";

/** The ids that a split can move, by the id of their original. It has them all, whichever the page has loaded. */
export async function movableArticles(stream, topicId) {
  const { items } = await get(`dashboard/streams/${stream.name}/topics/${topicId}/movable`);
  return new Map(items.map(({ original, ids }) => [original, ids]));
}

export class Splitting {
  bar = h("div.action-bar");
  /** The ids of the originals chosen, or null when not splitting. */
  #chosen = null;
  #movable = new Map();
  #tally = h("p", { role: "status" });
  #confirm = submit("Split off");

  constructor(stream, topicId, { redraw, refresh }) {
    Object.assign(this, { stream, topicId, redraw, refresh });
  }

  async begin() {
    this.#movable = await movableArticles(this.stream, this.topicId);
    this.#chosen ??= new Set();
    const cancel = button("Cancel", () => this.#end());
    fill(
      this.bar,
      form(() => this.#split(), h("div.inline", this.#tally, cancel, this.#confirm)),
    );
    this.#count();
    this.redraw();
    document.querySelector(".article input:enabled")?.focus();
  }

  /** Takes in the articles that have come or grown too old. */
  async update() {
    if (this.#chosen) this.#movable = await movableArticles(this.stream, this.topicId);
    if (!this.#chosen) return;
    this.#count();
    this.redraw();
  }

  /** For an article and its copies, which go together: a checkbox, and the reason if some cannot move. */
  choice(original, articles) {
    if (!this.#chosen) return null;
    const movable = this.#movable.get(original) ?? [];
    const onchange = ({ target }) => {
      this.#chosen[target.checked ? "add" : "delete"](original);
      this.#count();
    };
    const name = `Choose ${titleOf(articles[0])}`;
    const box = h("input", { type: "checkbox", "aria-label": name, "data-stop": true, onchange });
    Object.assign(box, { checked: this.#chosen.has(original), disabled: !movable.length });
    const limit = movable.length ? "Only its newer copies can move." : "It is too old to move.";
    return { control: h("label.choice", box), limit: articles.some(({ id }) => !movable.includes(id)) && limit };
  }

  #ids() {
    return [...this.#chosen].flatMap((original) => this.#movable.get(original) ?? []);
  }

  #count() {
    const { length } = this.#ids();
    fill(this.#tally, length ? `${count(length, "article")} chosen` : "Choose the articles that are another story.");
    this.#confirm.disabled = !length;
  }

  async #split() {
    await this.update();
    if (!this.#chosen) return;
    const [ids, path] = [this.#ids(), `${this.stream.path}/topics/${this.topicId}`];
    if (ids.length >= (await get(path)).document_count) throw new Error("Choose some articles, and leave some.");
    const { new_topic: part } = await send("POST", `${path}/split`, { document_ids: ids }).catch((error) => {
      throw [409, 422].includes(error.status)
        ? new Error("These articles can no longer be moved. Choose again.")
        : error;
    });
    this.#end();
    // The larger part keeps the topic's address, and that may be the part that was chosen.
    const { current_topic_id: home } = await get(`${this.stream.path}/documents`, { id: ids[0] });
    const there = h("a", { href: topicLink(this.stream, part.id) }, "a new topic");
    const chosen = count(ids.length, "article");
    if (home === part.id) toast(`Moved ${chosen} to `, there, ".");
    else toast(`Split off ${chosen}, which this page now shows. The rest are in `, there, ".");
    await this.refresh();
  }

  #end() {
    this.#chosen = null;
    fill(this.bar);
    this.redraw();
    document.querySelector("main").focus({ preventScroll: true });
  }
}
