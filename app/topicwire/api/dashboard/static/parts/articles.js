// A topic's articles, with copies folded under their original. While splitting, each has a checkbox.

import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { count, number, timeTag } from "../core/format.js";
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
    draw: (articles) => articles.map((one) => row(one, choice(one.duplicate_of ?? one.id, [one, ...one.copies]))),
    empty: () => empty("No articles", "They have been erased."),
  });
}

function row(article, choice) {
  const { copies, copy_count: total } = article;
  const rest = total > copies.length && h("li.hint", `And ${number(total - copies.length)} more.`);
  return h(
    "li.row.article",
    { "data-key": article.id },
    choice?.control,
    h(
      "div.row-text",
      facts(sourceOf(article), timeTag(article.time), readButton(article.id)),
      articleLink(article, titleOf(article), { class: "headline", "data-stop": !choice }),
      Boolean(article.excerpt) && h("p.excerpt", { dir: "auto" }, article.excerpt),
      choice?.limit && h("p.hint", choice.limit),
      total > 0 && h("details", h("summary", count(total, "copy", "copies")), h("ul", copies.map(copy), rest)),
    ),
  );
}

const copy = (article) =>
  h("li", articleLink(article, titleOf(article)), facts(sourceOf(article), timeTag(article.time)));
