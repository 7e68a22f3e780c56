// One topic: its timeline, articles and words, and an editor's corrections.

import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { moment, number, timeTag } from "../core/format.js";
import { patch } from "../core/patch.js";
import { link, redirect, setOptions } from "../core/routes.js";
import { setTitle } from "../core/title.js";
import { ARTICLE_ORDERS, articleList, articleOrder } from "../parts/articles.js";
import { button, segments } from "../parts/forms.js";
import { backLink, badge, columns, facts, figures, listPanel, pageHead, pairs, panel } from "../parts/layout.js";
import { chooseMerge } from "../parts/merging.js";
import { Splitting } from "../parts/splitting.js";
import { empty, readOnlyNote } from "../parts/states.js";
import { timelineChart } from "../parts/timeline.js";
import { nameOf, topicLink } from "../parts/topic-row.js";
import { wordChips } from "../parts/words.js";

export async function topic({ stream, route: { id }, writes, signal }) {
  const [head, timeline, side] = [h("div"), h("div"), h("div.stack")];
  const splitting = new Splitting(stream, id, { redraw: () => articles.redraw(), refresh });
  const articles = articleList(stream, id, (group) => splitting.checkbox(group));
  let shown;

  async function refresh() {
    [shown] = await Promise.all([get(`${stream.path}/topics/${id}`), articles.refresh()]);
    if (signal.aborted) return;
    if (shown.merged_into) return redirect(topicLink(stream, shown.merged_into));
    setTitle(nameOf(shown), stream.name);
    patch(head, pageHead(nameOf(shown), standing(shown, stream), writes && corrections()));
    patch(timeline, shown.timeline.length ? timelineChart(shown, stream.info?.timezone) : empty("Nothing to chart"));
    patch(side, summary(shown), words(shown, stream), !writes && readOnlyNote("merge or split topics"));
  }

  const corrections = () => [
    button("Merge…", () => chooseMerge(stream, shown, refresh), { disabled: !shown.document_count }),
    button("Split…", () => splitting.begin(), { disabled: shown.document_count < 2 || shown.status !== "active" }),
  ];

  stream.onChange(refresh, signal);
  await refresh();
  const wide = [panel("Timeline", timeline), articlesPanel(articles, splitting.bar)];
  return h("div", backLink(link(stream.name), "Topics"), head, columns(wide, side));
}

function standing(topic, stream) {
  const isConfirmed = topic.source_count >= stream.info?.confirm_sources;
  const status = topic.status === "active" ? badge("Active", "good") : badge("Archived");
  return facts([status, isConfirmed && badge("Confirmed", "info")], ["Last article ", timeTag(topic.last_seen)]);
}

function articlesPanel(articles, bar) {
  const order = segments("Order", ARTICLE_ORDERS, articleOrder(), (sort) => {
    setOptions({ sort }, { replace: true });
    articles.restart();
  });
  return listPanel("Articles", order, articles.element, bar);
}

const summary = (topic) =>
  panel(
    "In figures",
    figures(
      ["Articles", number(topic.document_count)],
      ["Sources", number(topic.source_count)],
      ["Trend", number(topic.trend, 1)],
    ),
    pairs(["Began", timeTag(topic.first_seen, moment)]),
  );

const words = (topic, stream) =>
  topic.keywords.length > 0 &&
  panel(
    "The words behind it",
    wordChips(topic.keywords, stream),
    h("p.hint", "What holds these articles together, weightiest first."),
  );
