// An article that a search found, with the passage that matches.

import { h } from "../core/dom.js";
import { timeTag } from "../core/format.js";
import { badge, facts } from "./layout.js";
import { articleLink, readButton, sourceOf, titleOf } from "./reader.js";
import { topicLink } from "./topic-row.js";

export function articleRow(article, stream) {
  const topic = article.topic_id && h("a", { href: topicLink(stream, article.topic_id) }, "Topic");
  const isOfTitle = Boolean(article.title) && article.snippet === article.title;
  return h(
    "li.row.article",
    { "data-key": article.id },
    h(
      "div.row-text",
      facts(
        article.is_about === false && badge("In passing"),
        sourceOf(article),
        timeTag(article.time),
        topic,
        readButton(article.id),
      ),
      articleLink(article, isOfTitle ? marked(article) : titleOf(article), { class: "headline", "data-stop": true }),
      !isOfTitle && h("p.excerpt", { dir: "auto" }, marked(article)),
    ),
  );
}

/** The server counts code points, which a string's own indexes do not. */
export function marked({ snippet, highlights }) {
  const letters = [...snippet];
  const edges = [0, ...highlights.flat(), letters.length];
  const parts = edges.slice(1).map((end, place) => letters.slice(edges[place], end).join(""));
  return parts.map((text, place) => (place % 2 ? h("mark", text) : text));
}
