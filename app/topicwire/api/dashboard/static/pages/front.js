// The front page: a day's storylines, each with its main story and its latest developments.

import { get } from "../core/api.js";
import { externalLink, h } from "../core/dom.js";
import { count, DAY, formatted, isoDay, moment, timeTag } from "../core/format.js";
import { patch } from "../core/patch.js";
import { link } from "../core/routes.js";
import { setTitle } from "../core/title.js";
import { arrivalsPanel } from "../parts/arrivals.js";
import { developmentsOf, storyCount } from "../parts/developments.js";
import { feedPanelInUse } from "../parts/feed-form.js";
import { badge, facts, pageHead } from "../parts/layout.js";
import { PagedList } from "../parts/paged-list.js";
import { picture, pictureSwitch } from "../parts/pictures.js";
import { quotes } from "../parts/quotes.js";
import { empty } from "../parts/states.js";
import { nameOf, topicLink } from "../parts/topic-row.js";
import { welcome } from "./welcome.js";

const STORIES = 19;
const LEAD = { look: "li.front-story.lead", quotes: 2, developments: 4, outlets: 5 };
const OTHER = { look: "li.front-story", quotes: 1, developments: 2, outlets: 3 };

export async function front(context) {
  const { stream, route, signal, reload, follow } = context;
  if (!stream.info?.document_count) return welcome(context);
  const day = dayAfter(route.options.day, 0);
  const head = h("div");
  const stories = new PagedList({
    name: "Stories",
    look: "front-stories",
    fetch: () => readStories(stream, day),
    onPage: (found) => found && patch(head, heading(found, day, stream, reload)),
    draw: (items) => leadFirst(items).map((item, place) => story(item, place ? OTHER : LEAD, stream)),
    empty: () =>
      empty(
        day ? "No stories on this day" : "No stories in the last 24 hours",
        h("a", { href: link(stream.name, "topics", { sort: "recent" }) }, "See the latest topics"),
      ),
  });
  setTitle(stream.name);
  follow(async () => (stream.info?.document_count ? stories.refresh() : reload()));
  const [arrivals] = await Promise.all([!day && arrivalsPanel(stream, signal), stories.refresh()]);
  const all = h("a.more", { href: link(stream.name, "topics") }, "All topics");
  const wide = h("div.stack", feedPanelInUse(), stories.element);
  return h("div", head, day ? [wide, all] : h("div.columns.front", wide, h("div.stack", arrivals, all)));
}

/** A briefing, whose items also have the title that an editor gave their storyline. */
async function readStories(stream, day) {
  const found = await get(`${stream.path}/briefing`, { since: day, until: dayAfter(day, 1), limit: STORIES });
  const ids = found.items.map((item) => item.storyline_id);
  const titles = ids.length ? await get(`dashboard/streams/${stream.name}/storyline-titles`, { ids }) : {};
  return { ...found, items: found.items.map((item) => ({ ...item, storyline_title: titles[item.storyline_id] })) };
}

/** Both as 2026-03-04. Null if it is no date. */
function dayAfter(day, days) {
  const time = /^[1-8]\d{3}-\d\d-\d\d$/.test(day) ? Date.parse(day) + days * DAY : NaN;
  return Number.isNaN(time) ? null : new Date(time).toISOString().slice(0, 10);
}

function heading({ since, until, total, items }, day, stream, reload) {
  const date = day ?? isoDay(until);
  const step = (text, to) => h("a.button", { href: link(stream.name, null, { day: to }) }, text);
  const next = dayAfter(date, 1);
  const isNextPast = stream.info?.clock && next < isoDay(stream.info.clock);
  return pageHead(
    formatted(date, { dateStyle: "full", timeZone: "UTC" }),
    facts(!day && `Since ${moment(since)}`, storyCount(items, total)),
    step("Day before", dayAfter(date, -1)),
    Boolean(day) && step("Day after", isNextPast ? next : null),
    pictureSwitch(items, reload),
  );
}

/** A broad storyline ranks high by the sum of many small topics. The largest headline must be large news itself. */
function leadFirst(items) {
  const most = Math.max(...items.map((item) => item.period_source_count));
  const lead = items.find((item) => item.period_source_count === most);
  return items.toSorted((a, b) => (b === lead) - (a === lead));
}

function story(item, room, stream) {
  const href = topicLink(stream, item.id);
  return h(
    room.look,
    { "data-key": item.storyline_id },
    picture(stream, item.id, item.image),
    h(
      "div.row-text.story",
      item.storyline_title && h("p.kicker", { dir: "auto" }, item.storyline_title),
      h("h2", h("a.headline", { href, dir: "auto", "data-stop": true }, nameOf(item))),
      facts(
        !item.is_new && badge("Continuing"),
        count(item.period_source_count, "source"),
        timeTag(
          item.articles
            .map((one) => one.published_at)
            .sort()
            .at(-1) ?? item.last_seen,
        ),
      ),
      quotes(item.summary.slice(0, room.quotes)),
      facts(...outlets(item, room)),
    ),
    developmentsOf(item, mainOf(item.developments, room.developments), stream),
  );
}

/** Those that most sources have reported, newest first. */
function mainOf(developments, most) {
  const byTime = (a, b) => Date.parse(b.published_at) - Date.parse(a.published_at);
  const chosen = developments.toSorted((a, b) => b.source_count - a.source_count || byTime(a, b));
  return chosen.slice(0, most).sort(byTime);
}

/** A link to each outlet's article, but for those that are quoted above. */
function outlets({ articles, summary }, room) {
  const quoted = new Set(summary.slice(0, room.quotes).map(({ source }) => source));
  const others = Map.groupBy(
    articles.filter(({ source }) => source && !quoted.has(source)),
    ({ source }) => source,
  );
  return [...others].slice(0, room.outlets).map(([source, [{ url }]]) => externalLink(url, source));
}
