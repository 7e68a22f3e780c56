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
export function weightedWords(words, weights, stream) {
  const row = (word, place) => {
    const bar = h("i", { style: { width: `${(100 * weights[place]) / weights[0]}%` } });
    return h("li", h("a", { href: searchLink(stream, word), dir: "auto" }, word), bar);
  };
  return h("ol.weights", words.map(row));
}
