// One topic: its timeline, articles and words, and an editor's corrections.

import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { count, moment, number, timeTag } from "../core/format.js";
import { languageName } from "../core/languages.js";
import { patch } from "../core/patch.js";
import { link, recall, redirect, setOptions } from "../core/routes.js";
import { setTitle } from "../core/title.js";
import { ARTICLE_ORDERS, articleList, articleOrder } from "../parts/articles.js";
import { actionButton, button, segments } from "../parts/forms.js";
import { backLink, badge, columns, facts, figures, listPanel, pageHead, pairs, panel } from "../parts/layout.js";
import { chooseMerge, wasMergedHere } from "../parts/merging.js";
import { askToTakeOut, chooseStoryline } from "../parts/moving.js";
import { retitleButton } from "../parts/retitling.js";
import { movableArticles, Splitting } from "../parts/splitting.js";
import { empty, readOnlyNote, toast } from "../parts/states.js";
import { timelineChart } from "../parts/timeline.js";
import { tooOldToMerge } from "../parts/topic-chooser.js";
import { nameOf, storylineLink, topicLink } from "../parts/topic-row.js";
import { namesPanel, sourcesPanel, summaryPanel } from "../parts/topic-summary.js";
import { wordChips } from "../parts/words.js";

export async function topic({ stream, route: { id }, writes, follow }) {
  const [head, timeline, side] = [h("div"), h("div"), h("div.stack")];
  const splitting = new Splitting(stream, id, { redraw: () => articles.redraw(), refresh });
  const articles = articleList(stream, id, (original, group) => splitting.choice(original, group));
  const brief = h("div.unless-blank");
  let shown;

  async function refresh() {
    [shown] = await Promise.all([get(`${stream.path}/topics/${id}`), articles.refresh()]);
    if (shown.merged_into) {
      if (!wasMergedHere(id)) toast("That topic has been merged into this one.");
      return redirect(topicLink(stream, shown.merged_into));
    }
    const [limits, storyline] = await Promise.all([
      writes && limitsOf(shown, stream),
      get(`${stream.path}/storylines/${shown.storyline_id}`, { limit: 0 }),
      splitting.update(),
    ]);
    setTitle(nameOf(shown), stream.name);
    const reasons = writes && [...new Set(Object.values(limits))].filter(Boolean).join(" ");
    const lede = [standing(shown, stream), Boolean(reasons) && h("p.hint", reasons)];
    patch(head, pageHead(nameOf(shown), lede, writes && corrections(limits)));
    patch(timeline, shown.timeline.length ? timelineChart(shown) : empty("Nothing to chart"));
    patch(brief, summaryPanel(shown));
    const about = [summary(shown), sourcesPanel(shown), languages(shown), namesPanel(shown, stream), words(shown, stream)];
    patch(side, storylinePanel(storyline, writes && !limits.merge), ...about, !writes && readOnlyNote("merge or split topics"));
  }

  function storylinePanel(storyline, mayMove) {
    const isShared = storyline.topic_count > 1;
    const name = h("a.headline", { href: storylineLink(stream, storyline.id), dir: "auto" }, nameOf(storyline));
    const tools = h(
      "div.tools",
      button("Move…", () => chooseStoryline(stream, shown, refresh)),
      isShared && button("Take out…", () => askToTakeOut(stream, shown, refresh)),
    );
    const content = isShared ? [name, facts(count(storyline.topic_count, "topic"))] : h("p.hint", "This topic stands alone.");
    return (isShared || mayMove) && panel("Storyline", content, mayMove && tools);
  }

  const corrections = (limits) => [
    !limits.merge && retitleButton(`${stream.path}/topics/${id}`, () => shown.title, refresh),
    button("Merge…", () => chooseMerge(stream, shown, refresh), { disabled: Boolean(limits.merge) }),
    actionButton("Split…", () => splitting.begin(), { disabled: Boolean(limits.split) || shown.document_count < 2 }),
  ];

  follow(refresh);
  await refresh();
  const wide = [brief, panel("Timeline", timeline), articlesPanel(articles, splitting.bar)];
  return h("div", wayBack(stream), head, columns(wide, side));
}

/** To the page of this stream that listed the topic, or else to all topics. */
function wayBack(stream) {
  const [, name, section] = (recall("from") ?? "").split("?")[0].split("/");
  const isElsewhere = name === stream.name && section !== "topics";
  return isElsewhere ? backLink(recall("from"), "Back") : backLink(link(stream.name, "topics"), "Topics");
}

/** Why it cannot be merged, and why it cannot be split. */
async function limitsOf(topic, stream) {
  const nothingLeft = "It has no articles left to merge or split.";
  if (!topic.document_count) return { merge: nothingLeft, split: nothingLeft };
  if (topic.status === "active" || !stream.info) return {};
  const [old, movable] = await Promise.all([tooOldToMerge(stream, [topic]), movableArticles(stream, topic.id)]);
  const [revival, window] = [stream.info?.revive_days, stream.info?.window_days].map((days) => count(days ?? 0, "day"));
  return {
    merge: old.length > 0 && `It cannot be merged: it has been archived for over ${revival}.`,
    split: !movable.size && `It cannot be split: only articles of the last ${window} can move.`,
  };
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

const languages = (topic) =>
  topic.languages.length > 1 &&
  panel("Languages", pairs(...topic.languages.map(({ language, count }) => [languageName(language), number(count)])));

const words = (topic, stream) =>
  topic.keywords.length > 0 &&
  panel(
    "The words behind it",
    wordChips(topic.keywords, stream),
    h("p.hint", "What holds these articles together, weightiest first."),
  );
