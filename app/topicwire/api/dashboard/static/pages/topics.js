// Topics by trend, search, and what has just come in.

import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { count, DAY, day, timeTag } from "../core/format.js";
import { patch } from "../core/patch.js";
import { currentRoute, link, setOptions } from "../core/routes.js";
import { setTitle } from "../core/title.js";
import { arrivalsPanel } from "../parts/arrivals.js";
import { feedPanelInUse } from "../parts/feed-form.js";
import { searchField, segments, select } from "../parts/forms.js";
import { findPage, foundFacts } from "../parts/found.js";
import { columns, facts, pageHead, panel } from "../parts/layout.js";
import { PagedList } from "../parts/paged-list.js";
import { empty } from "../parts/states.js";
import { topicRow } from "../parts/topic-row.js";
import { searchLink, wordChips } from "../parts/words.js";
import { welcome } from "./welcome.js";

const ORDERS = { trending: "Trending", recent: "Latest", size: "Largest" };
const SCOPES = { all: "All topics", confirmed: "Confirmed", active: "Active", archived: "Archived" };
const BURSTING_WORDS = 12;

export async function topics(context) {
  const { stream, signal, reload } = context;
  if (!stream.info?.document_count) return welcome(context);
  const summary = h("div");
  const note = h("div", { role: "status" });
  const list = topicList(stream, note);
  async function refresh() {
    if (!stream.info?.document_count) return reload();
    const { topic_count, document_count, clock } = stream.info;
    const end = Date.now() - Date.parse(clock) > DAY && ["up to ", timeTag(clock, day)];
    patch(summary, facts(count(topic_count, "topic"), count(document_count, "article"), end));
    await list.refresh();
  }
  setTitle(stream.name);
  stream.onChange(refresh, signal);
  const [arrivals] = await Promise.all([arrivalsPanel(stream, signal), refresh()]);
  const wide = h("section.panel.flush", { "aria-label": "Topics" }, toolbar(list, note), list.element);
  return h(
    "div",
    pageHead("Topics", summary),
    columns([feedPanelInUse(), wide], [arrivals, burstingPanel(stream, signal)]),
  );
}

function filters() {
  const { q = "", sort, show } = currentRoute().options;
  return { q, sort: Object.hasOwn(ORDERS, sort) ? sort : "trending", show: Object.hasOwn(SCOPES, show) ? show : "all" };
}

function topicList(stream, note) {
  function query() {
    const { sort, show } = filters();
    const scope = show === "confirmed" ? { min_sources: stream.info?.confirm_sources } : { status: show };
    return { sort, ...(show !== "all" && scope) };
  }
  async function find(page) {
    const found = await findPage(`${stream.path}/search/topics`, { q: filters().q, ...page });
    const articles = found.total > 0 && h("a", { href: searchLink(stream, filters().q) }, "Show the articles");
    patch(note, facts(...(found.fault ? [found.fault] : foundFacts(found, "topic")), articles));
    return found;
  }
  return new PagedList({
    name: "Topics",
    memory: "topics",
    fetch: (page) => (filters().q ? find(page) : get(`${stream.path}/topics`, { ...query(), ...page })),
    draw: (items) => items.map((topic) => topicRow(topic, stream)),
    empty: () =>
      filters().q
        ? empty(
            `No topic matches “${filters().q}”`,
            "Search looks for whole words in all articles. End a part of a word with *.",
          )
        : empty("No topics of this kind"),
  });
}

function toolbar(list, note) {
  const { q, sort, show } = filters();
  const change = (options, how) => {
    setOptions(options, how);
    showControls();
    list.restart();
  };
  const controls = [
    segments("Order", ORDERS, sort, (choice) => change({ sort: choice })),
    select(SCOPES, show, { "aria-label": "Show", onchange: ({ target }) => change({ show: target.value }) }),
  ];
  // A search has its own order, and looks in all topics.
  function showControls() {
    note.hidden = !filters().q;
    for (const control of controls) control.hidden = !note.hidden;
  }
  showControls();
  // One search is one step back, however many letters it took.
  const onWords = (words) => change({ q: words }, { replace: Boolean(filters().q) });
  const search = searchField("Search topics", q, onWords, 1000);
  if (currentRoute().options.focus) {
    setOptions({ focus: null }, { replace: true });
    requestAnimationFrame(() => search.focus());
  }
  return h("div.toolbar", { role: "search" }, search, controls, note);
}

/** It fills in later: bursts come from the stream's model, which the server may first have to load. */
function burstingPanel(stream, signal) {
  const words = h("div");
  const all = h("a.more", { href: link(stream.name, "bursts") }, "All bursts");
  const box = panel("Bursting words", words, all);
  box.hidden = true;
  const refresh = stream.onChange(async () => {
    const { items } = await get(`dashboard/streams/${stream.name}/bursts`, { limit: BURSTING_WORDS });
    patch(
      words,
      wordChips(
        items.map(({ word }) => word),
        stream,
      ),
    );
    box.hidden = !items.length;
  }, signal);
  refresh();
  return box;
}
