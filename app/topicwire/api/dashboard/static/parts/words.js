// Words that lead to the articles that have them.

import { h } from "../core/dom.js";
import { link } from "../core/routes.js";

export const searchLink = (stream, word) => link(stream.name, "search", { q: word });

export const wordChips = (words, stream) =>
  h(
    "ul.chips",
    words.map((word) => h("li", h("a", { href: searchLink(stream, word), dir: "auto" }, word))),
  );

/** Weightiest first, each with a bar. */
export const weightedWords = (words, weights, stream) =>
  barList(words.map((name, place) => ({ name, href: searchLink(stream, name), value: weights[place] })));

/** Links with the largest `value` first. Each has a bar, and may have a `text` after it. */
export function barList(items) {
  const row = ({ name, href, value, text }) => {
    const bar = h("i", { style: { width: `${(100 * value) / items[0].value}%` } });
    return h("li", h("a", { href, dir: "auto" }, name), bar, text && h("span", text));
  };
  return h("ol.weights", items.map(row));
}
