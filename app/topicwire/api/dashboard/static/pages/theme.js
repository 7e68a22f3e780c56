// One theme of an analysis: its trend, its words and its typical articles.

import { get } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { fractionalCount, percent, timeTag } from "../core/format.js";
import { currentRoute, link, setOptions } from "../core/routes.js";
import { setTitle } from "../core/title.js";
import { segments } from "../parts/forms.js";
import { jobName } from "../parts/jobs.js";
import { backLink, columns, facts, listPanel, pageHead, panel } from "../parts/layout.js";
import { empty, notFound } from "../parts/states.js";
import { themeLink, themeName } from "../parts/theme-cards.js";
import { MEASURES, themeChart } from "../parts/theme-trend.js";
import { topicLink } from "../parts/topic-row.js";
import { weightedWords } from "../parts/words.js";

export async function themePage(analysis, id, stream) {
  const theme = analysis.topics[id];
  if (!theme) return notFound("This analysis has no such theme.", stream.name);
  setTitle(themeName(theme), stream.name);
  const step = (to, name) => analysis.topics[to] && h("a.button", { href: themeLink(stream, analysis, to) }, name);
  const place = `Theme ${id + 1} of ${analysis.topics.length}`;
  const size = facts(place, fractionalCount(theme.size, "article"), `${percent(theme.share)} of all`);
  const articles = await Promise.all(theme.typical_documents.map((document) => articleRow(document, stream)));
  return h(
    "div",
    backLink(link(stream.name, `analyses/${analysis.id}`), jobName(analysis)),
    pageHead(themeName(theme), size, step(id - 1, "Previous"), step(id + 1, "Next")),
    columns(
      [trendPanel(theme, analysis), articles.length > 0 && listPanel("Typical articles", null, h("ol.rows", articles))],
      panel("Words", weightedWords(theme.words, theme.word_weights, stream)),
    ),
  );
}

function trendPanel(theme, analysis) {
  if (!theme.trend.length) return panel("Trend", empty("No trend", "The articles have no dates."));
  const measure = currentRoute().options.measure === "share" ? "share" : "documents";
  const chart = h("div.inset", themeChart(theme, analysis, measure));
  const choice = segments("Measure", MEASURES, measure, (chosen) => {
    setOptions({ measure: chosen }, { replace: true });
    fill(chart, themeChart(theme, analysis, chosen));
  });
  return listPanel("Trend", choice, chart);
}

/** It leads to the article's topic, if it still has one. */
async function articleRow({ id, headline, published_at }, stream) {
  const topicId = (await get(`${stream.path}/documents`, { id }).catch(() => null))?.current_topic_id;
  const target = topicId && { href: topicLink(stream, topicId), "data-stop": true };
  const title = h(target ? "a.headline.cover" : "span.headline", { dir: "auto", ...target }, headline);
  return h("li.row", h("div.row-text", title, published_at && facts(timeTag(published_at))));
}
