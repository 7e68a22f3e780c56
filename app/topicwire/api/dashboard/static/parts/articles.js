// A topic's articles, with copies folded under their original. While splitting, each has a checkbox.

import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { count, timeTag } from "../core/format.js";
import { currentRoute } from "../core/routes.js";
import { facts } from "./layout.js";
import { PagedList } from "./paged-list.js";
import { articleLink, readButton, sourceOf, titleOf } from "./reader.js";
import { empty } from "./states.js";

export const ARTICLE_ORDERS = { newest: "Newest", oldest: "Oldest" };
export const articleOrder = () => (currentRoute().options.sort === "oldest" ? "oldest" : "newest");

/** `choice(original, articles)` gives the `control` for an article and its copies, and any `limit` to it; or null. */
export function articleList(stream, topicId, choice) {
  const path = `dashboard/streams/${stream.name}/topics/${topicId}/articles`;
  return new PagedList({
    name: "Articles",
    memory: "articles",
    largestPage: 50,
    fetch: (page) => get(path, { sort: articleOrder(), ...page }),
    draw: (articles) => [...folded(articles)].map(([key, group]) => row(key, group, choice(key, group))),
    empty: () => empty("No articles", "They have been erased."),
  });
}

/** Groups with the original first. It may be on a later page or in another topic; then a copy stands for it. */
function folded(articles) {
  const groups = new Map();
  for (const article of articles) {
    const key = article.duplicate_of ?? article.id;
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)[article.duplicate_of ? "push" : "unshift"](article);
  }
  return groups;
}

function row(key, [article, ...copies], choice) {
  return h(
    "li.row.article",
    { "data-key": key },
    choice?.control,
    h(
      "div.row-text",
      facts(sourceOf(article), timeTag(article.time), readButton(article.id)),
      articleLink(article, titleOf(article), { class: "headline", "data-stop": !choice }),
      Boolean(article.excerpt) && h("p.excerpt", { dir: "auto" }, article.excerpt),
      choice?.limit && h("p.hint", choice.limit),
      copies.length > 0 &&
        h("details", h("summary", count(copies.length, "copy", "copies")), h("ul", copies.map(copy))),
    ),
  );
}

const copy = (article) =>
  h("li", articleLink(article, titleOf(article)), facts(sourceOf(article), timeTag(article.time)));
