// One storyline: its events in order of time, who is in it and who reports it, and an editor's corrections.

import { get } from "../core/api.js";
import { externalLink, h } from "../core/dom.js";
import { count, DAY, formatted, isoDay, moment, number, timeTag } from "../core/format.js";
import { patch } from "../core/patch.js";
import { currentRoute, link, redirect, setOptions } from "../core/routes.js";
import { setTitle } from "../core/title.js";
import { ARTICLE_ORDERS, articleOrder } from "../parts/articles.js";
import { awaitIndex, coverageChart, outletsPanel, readCoverage } from "../parts/coverage.js";
import { button, segments } from "../parts/forms.js";
import { backLink, badge, columns, facts, figures, listPanel, pageHead, pairs, panel } from "../parts/layout.js";
import { askToTakeOut, chooseTopicToAdd } from "../parts/moving.js";
import { pageOf, PagedList } from "../parts/paged-list.js";
import { picture } from "../parts/pictures.js";
import { retitleButton } from "../parts/retitling.js";
import { empty, readOnlyNote, toast } from "../parts/states.js";
import { nameOf, storylineLink, topicLink } from "../parts/topic-row.js";
import { namesPanel } from "../parts/topic-summary.js";

const SCOPES = { all: "All", main: "Several sources" };
const SHORTEST_CHART = DAY / 2;

export async function storyline({ stream, route: { id }, writes, follow }) {
  const [head, chart, side] = [h("div"), h("div.unless-blank"), h("div.stack")];
  const search = { q: `storyline:${id}`, sort: "recent" };
  let shown;
  const events = new PagedList({
    name: "Events",
    memory: "events",
    size: 50,
    fetch: async (page) => pageOf(chosenOf(shown.topics), page),
    draw: (topics) => [...Map.groupBy(topics, (one) => isoDay(one.first_seen))].flatMap(dayOfEvents),
    empty: () => empty(scope() === "main" ? "No topic has several sources" : "It has no topics left"),
  });

  async function refresh() {
    shown = await get(`${stream.path}/storylines/${id}`);
    if (shown.id !== id) {
      toast("That storyline has become part of this one.");
      return redirect(storylineLink(stream, shown.id));
    }
    const [coverage] = await Promise.all([coverageOf(shown, stream, search.q), events.refresh()]);
    setTitle(nameOf(shown), stream.name);
    const tools = writes && [
      retitleButton(`${stream.path}/storylines/${id}`, () => shown.title, refresh),
      button("Add a topic…", () => chooseTopicToAdd(stream, shown, refresh)),
    ];
    patch(head, pageHead(nameOf(shown), standing(shown), tools));
    const lag = coverage && awaitIndex(coverage, refresh);
    patch(chart, coverage && panel("Coverage", coverageChart(coverage.items[0], coverage.interval), lag && facts(lag)));
    patch(
      side,
      shown.image && h("div.unless-blank", picture(stream, shown.main_topic_id, shown.image)),
      summary(shown, link(stream.name, "search", search)),
      namesPanel(shown, stream),
      coverage && outletsPanel(coverage.items[0], stream, search),
      !writes && readOnlyNote("retitle it or move topics"),
    );
  }

  const dayOfEvents = ([date, topics]) => [
    h("li.group", { "data-key": date }, h("h2", formatted(date, { dateStyle: "full", timeZone: "UTC" }))),
    ...topics.map((topic) => event(topic, stream, writes && shown.topics.length > 1 && takeOut(topic))),
  ];
  const takeOut = (topic) =>
    button("Take out…", () => askToTakeOut(stream, topic, refresh), {
      class: "quiet",
      "aria-label": `Take out: ${nameOf(topic)}`,
    });

  follow(refresh);
  await refresh();
  const choose = (name) => (value) => {
    setOptions({ [name]: value }, { replace: true });
    events.restart();
  };
  const controls = [
    segments("Show", SCOPES, scope(), choose("show")),
    segments("Order", ARTICLE_ORDERS, articleOrder(), choose("sort")),
  ];
  const wide = [chart, listPanel("Timeline", controls, events.element)];
  return h("div", backLink(link(stream.name), "Front page"), head, columns(wide, side));
}

const scope = () => (currentRoute().options.show === "main" ? "main" : "all");

function chosenOf(topics) {
  const chosen = topics.filter(({ source_count }) => scope() === "all" || source_count > 1);
  return articleOrder() === "oldest" ? chosen : chosen.reverse();
}

/** Null if the search index cannot count it just now. The rest of the page does not need the index. */
async function coverageOf({ first_seen, last_seen, document_count }, stream, query) {
  if (!document_count) return null;
  const end = Date.parse(last_seen) + 1000;
  const start = Math.min(Date.parse(first_seen), end - SHORTEST_CHART);
  const interval = end - start <= 3 * DAY ? "hour" : end - start <= 120 * DAY ? "day" : "week";
  const [since, until] = [start, end].map((time) => new Date(time).toISOString());
  return readCoverage(stream, [query], { since, until, interval, match: "mention" }).catch(() => null);
}

const standing = ({ status, last_seen, title, topic_count }) =>
  facts(
    [badge("Storyline", "info"), status === "active" ? badge("Active", "good") : badge("Archived")],
    !title && topic_count > 1 && `Named after the largest of its ${count(topic_count, "topic")}`,
    ["Last article ", timeTag(last_seen)],
  );

const summary = (shown, href) =>
  panel(
    "In figures",
    figures(
      ["Topics", number(shown.topic_count)],
      ["Articles", number(shown.document_count)],
      ["Sources", number(shown.source_count)],
    ),
    pairs(["Began", timeTag(shown.first_seen, moment)]),
    h("a.more", { href }, "All its articles"),
  );

const event = (topic, stream, tool) =>
  h(
    topic.source_count > 1 ? "li.row.event.shared" : "li.row.event",
    { "data-key": topic.id },
    timeTag(topic.first_seen, (time) => formatted(time, { timeStyle: "short", hourCycle: "h23" })),
    h(
      "div.row-text",
      h("a.headline", { href: topicLink(stream, topic.id), dir: "auto", "data-stop": true }, nameOf(topic)),
      facts(
        count(topic.document_count, "article"),
        count(topic.source_count, "source"),
        topic.first_document?.source && [
          "first in ",
          externalLink(topic.first_document.url, topic.first_document.source),
        ],
      ),
    ),
    tool,
  );
