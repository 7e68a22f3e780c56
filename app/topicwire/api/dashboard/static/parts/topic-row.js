// A topic in a list.

import { h } from "../core/dom.js";
import { count, MINUTE, number, timeTag } from "../core/format.js";
import { headlineOf, languageName } from "../core/languages.js";
import { link } from "../core/routes.js";
import { badge, facts } from "./layout.js";
import { trendSparkline } from "./timeline.js";

const SHOWN_KEYWORDS = 5;
const NAMED_LANGUAGES = 3;
const FRESH_MILLISECONDS = 10 * MINUTE;

export const nameOf = (topic) => headlineOf(topic) || topic.label || "Untitled topic";
export const topicLink = (stream, id) => link(stream.name, `topics/${id}`);
export const storylineLink = (stream, id) => link(stream.name, `storylines/${id}`);
export const isFresh = (topic, stream) => Date.now() - stream.arrivals.get(topic.id) < FRESH_MILLISECONDS;

export function topicRow(topic, stream) {
  return h(
    "li.row.topic",
    { "data-key": topic.id },
    h(
      "div.row-text",
      h("a.headline.cover", { href: topicLink(stream, topic.id), dir: "auto", "data-stop": true }, nameOf(topic)),
      facts(
        isFresh(topic, stream) && badge("New", "accent"),
        topic.status === "archived" && badge("Archived"),
        topic.matches > 0 && count(topic.matches, "match", "matches"),
        timeTag(topic.last_seen),
        topic.languages?.length > 1 && languagesOf(topic),
        h("bdi.words", topic.keywords.slice(0, SHOWN_KEYWORDS).join(", ")),
      ),
    ),
    trendSparkline(topic, stream.info?.clock),
    h("span.tallies", tally(topic.document_count, "article"), tally(topic.source_count, "source")),
  );
}

function languagesOf({ languages }) {
  const names = languages.map(({ language }) => languageName(language));
  return names.length > NAMED_LANGUAGES ? `${names.length} languages` : names.join(", ");
}

const tally = (value, noun) =>
  h(value === 1 ? "span.tally.faint" : "span.tally", h("b", number(value)), ` ${noun}${value === 1 ? "" : "s"}`);
