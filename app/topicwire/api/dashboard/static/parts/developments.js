// What the front page and a briefing share: how many stories they tell, and the other topics of each one's storyline.

import { h } from "../core/dom.js";
import { count, number, timeTag } from "../core/format.js";
import { facts } from "./layout.js";
import { storylineLink, topicLink } from "./topic-row.js";

export const storyCount = (shown, total) =>
  `${shown.length < total ? `${number(shown.length)} of ` : ""}${count(total, "story", "stories")}`;

/** Those `shown` of a briefing's item, and a link to the rest. */
export function developmentsOf(item, shown, stream) {
  const rest = item.development_count - shown.length;
  const href = storylineLink(stream, item.storyline_id);
  return [
    // In a broad storyline they are not news of the headline above them.
    shown.length > 0 && h("p.hint.related", "In the same storyline"),
    shown.length > 0 &&
      h(
        "ol.developments",
        { "aria-label": "Developments" },
        shown.map((one) => development(one, stream)),
      ),
    hasStoryline(item) && h("a.more", { href }, rest > 0 ? `${number(rest)} more in this storyline` : "The whole storyline"),
  ];
}

const hasStoryline = (item) => Boolean(item.development_count > 0 || item.earlier || item.storyline_title);

const development = ({ id, headline, published_at, source_count }, stream) =>
  h(
    "li",
    h("a", { href: topicLink(stream, id), dir: "auto" }, headline),
    facts(timeTag(published_at), count(source_count, "source")),
  );
