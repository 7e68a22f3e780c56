// A period's main stories, for the stream, a search or a watch.

import { get, saveAs } from "../core/api.js";
import { externalLink, h, webAddress } from "../core/dom.js";
import { count, DAY, day, isoDay, moment, number, sentence } from "../core/format.js";
import { patch } from "../core/patch.js";
import { currentRoute, queryOf, setOptions } from "../core/routes.js";
import { setTitle } from "../core/title.js";
import { developmentsOf, storyCount } from "../parts/developments.js";
import { actionButton, searchField, segments, select } from "../parts/forms.js";
import { marked } from "../parts/found-article.js";
import { badge, facts, pageHead } from "../parts/layout.js";
import { PagedList } from "../parts/paged-list.js";
import { quote, quotes } from "../parts/quotes.js";
import { sourceOf } from "../parts/reader.js";
import { empty } from "../parts/states.js";
import { nameOf, topicLink } from "../parts/topic-row.js";

const PERIODS = { 1: "Day", 7: "Week", 30: "Month" };
const STORIES = 20;
const DEVELOPMENTS = 5;
const LONGEST_FILE_SUBJECT = 60;
const NOTHING = { items: [] };

export async function briefing({ stream }) {
  const overview = h("div", { role: "status" });
  let last = NOTHING;
  const list = new PagedList({
    name: "Stories",
    fetch: async () => (stream.info ? get(`${stream.path}/briefing`, await query(stream)).catch(refused) : NOTHING),
    onPage: (found) => patch(overview, overviewOf((last = found ?? NOTHING))),
    draw: (items) => items.map((item) => row(item, stream)),
    empty: () => empty(last.fault ? sentence(last.fault) : "No stories in this period"),
  });
  setTitle("Briefing", stream.name);
  const [watches] = await Promise.all([watchNames(stream), list.refresh()]);
  const named = () => fileName(stream, last);
  const tools = stream.info && [download(stream, "Markdown", "md", named), download(stream, "HTML", "html", named)];
  const stories = h("section.panel.flush", { "aria-label": "Briefing" }, controls(list, watches), list.element);
  return h("div.narrow", pageHead("Briefing", overview, tools), stories);
}

function filters() {
  const { q = "", watch = "", days } = currentRoute().options;
  return { q: watch ? "" : q, watch, days: Object.hasOwn(PERIODS, days) ? days : "1" };
}

async function query(stream) {
  const { q, watch, days } = filters();
  const { present } = days === "1" ? {} : await get(`dashboard/streams/${stream.name}/present`);
  const since = present && new Date(new Date(present) - days * DAY).toISOString();
  return { q, watch, since, limit: STORIES };
}

function refused(error) {
  if (error.status !== 422) throw error;
  return { ...NOTHING, fault: error.message.replace(/^q:/, "The search") };
}

/** The first thousand, and the one that is chosen. */
async function watchNames(stream) {
  const [{ items }, { watch }] = [await stream.list("watches", { limit: 1000 }), filters()];
  if (watch && !items.some(({ id }) => id === watch)) {
    items.push(await get(`${stream.path}/watches/${encodeURIComponent(watch)}`));
  }
  return Object.fromEntries(items.map(({ id, name }) => [id, name]));
}

function controls(list, watches) {
  const now = filters();
  const change = (options, how) => {
    setOptions(options, how);
    [words.value, choice.value] = [options.watch ? "" : words.value, filters().watch];
    list.restart();
  };
  const words = searchField("Only stories about", now.q, (q) => change({ q, watch: "" }, { replace: true }), 1000);
  const choice = select({ "": "No watch", ...watches }, now.watch, {
    "aria-label": "Watch",
    class: "short",
    hidden: Object.keys(watches).length === 0,
    onchange: () => change({ watch: choice.value, q: choice.value ? "" : words.value.trim() }),
  });
  const period = segments("Period", PERIODS, now.days, (days) => change({ days }));
  return h("div.toolbar", { role: "search" }, words, choice, period);
}

function overviewOf({ since, until, items, total, is_complete }) {
  if (!since) return facts("A period's main stories");
  return facts(`${moment(since)} to ${moment(until)}`, storyCount(items, total), !is_complete && "more may match");
}

function row(item, stream) {
  const { match } = item;
  const isQuoted = match && item.summary.some(({ text }) => match.snippet.includes(text) && hasMatch(text, match));
  const quoted = new Set([match?.id, ...item.summary.map((one) => one.document_id)]);
  const others = item.articles.filter((one) => !quoted.has(one.id) && sourceOf(one));
  return h(
    "li.row.article",
    { "data-key": item.id },
    h(
      "div.row-text.story",
      facts(
        item.is_new ? badge("New", "accent") : badge("Continuing"),
        count(item.period_document_count, "article"),
        count(item.period_source_count, "source"),
        !item.is_new && `${number(item.document_count)} since ${day(item.first_seen, stream.info?.timezone)}`,
        h("a", { href: topicLink(stream, item.id) }, "Topic"),
      ),
      headline(item, stream),
      quotes(item.summary),
      match && !isQuoted && match.snippet !== item.headline && quote(marked(match), match),
      item.period_source_count > 1 && facts(...others.map((one) => externalLink(one.url, one.source))),
      developmentsOf(item, item.developments.slice(0, DEVELOPMENTS), stream),
    ),
  );
}

function headline(item, stream) {
  const look = { class: "headline", dir: "auto", "data-stop": true };
  if (webAddress(item.url)) return externalLink(item.url, nameOf(item), look);
  return h("a", { href: topicLink(stream, item.id), ...look }, nameOf(item));
}

const hasMatch = (text, { snippet, highlights }) =>
  highlights.every(([start, end]) => text.includes([...snippet].slice(start, end).join("")));

/** Such as briefing-ferry-2026-03-04. */
function fileName(stream, { subject, until }) {
  const words = (subject ?? "").toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [stream.name];
  const short = [...words.join("-")].slice(0, LONGEST_FILE_SUBJECT).join("");
  return ["briefing", short, until && isoDay(until)].filter(Boolean).join("-");
}

function download(stream, name, ending, named) {
  async function save() {
    const wanted = { ...(await query(stream)), format: name.toLowerCase() };
    await saveAs(`${stream.path}/briefing${queryOf(wanted)}`, `${named()}.${ending}`);
  }
  return actionButton(name, save, { "aria-label": `Save as ${name}` });
}
