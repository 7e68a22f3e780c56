// Articles by their words, period, source and language.

import { h } from "../core/dom.js";
import { DAY, sentence } from "../core/format.js";
import { patch } from "../core/patch.js";
import { currentRoute, setOptions } from "../core/routes.js";
import { setTitle } from "../core/title.js";
import { field, searchField, segments } from "../parts/forms.js";
import { articleRow } from "../parts/found-article.js";
import { findPage, foundFacts } from "../parts/found.js";
import { facts, pageHead } from "../parts/layout.js";
import { PagedList } from "../parts/paged-list.js";
import { empty } from "../parts/states.js";
import { topicRow } from "../parts/topic-row.js";

const KINDS = { articles: "Articles", topics: "Topics" };
const ORDERS = { relevance: "Best", recent: "Latest" };
const HELP = 'Use words, "a phrase", prefix*, OR, -without, or title:word.';
const NOTHING = { items: [], next: null, total: 0, progress: 1 };

export async function search({ stream }) {
  const summary = h("div", { role: "status" });
  let last = NOTHING;
  const list = new PagedList({
    name: "Results",
    memory: "results",
    async fetch(page) {
      const [asked, { show }] = [location.hash, filters()];
      const path = show === "topics" ? `${stream.path}/search/topics` : `dashboard/streams/${stream.name}/search`;
      const found = query().q && stream.info ? await findPage(path, { ...query(), ...page }) : NOTHING;
      if (asked !== location.hash) return found;
      last = found;
      patch(summary, facts(...(query().q ? foundFacts(found, show.slice(0, -1)) : ["In titles and whole texts"])));
      return found;
    },
    draw: (items) => items.map((item) => ("matches" in item ? topicRow : articleRow)(item, stream)),
    empty: () => empty(last.fault ? sentence(last.fault) : query().q ? "Nothing matches" : "Type a search", HELP),
  });
  setTitle("Search", stream.name);
  await list.refresh();
  const results = h("section.panel.flush", { "aria-label": "Search" }, controls(list), list.element);
  return h("div", pageHead("Search", summary), results);
}

function filters() {
  const { q = "", source = "", language = "", from = "", to = "", sort, show } = currentRoute().options;
  const one = (choices, choice) => (Object.hasOwn(choices, choice) ? choice : Object.keys(choices)[0]);
  return { q, source, language, from, to, sort: one(ORDERS, sort), show: one(KINDS, show) };
}

/** The last day counts whole. Days are in the stream's zone. */
function query() {
  const { q, source, language, from, to, sort } = filters();
  const fields = Object.entries({ source, language }).filter(([, value]) => value);
  const narrowing = fields.map(([name, value]) => `${name}:"${value.replace(/["“”„]/g, "")}"`).join(" ");
  const end = Date.parse(to) + DAY;
  const until = Number.isNaN(end) ? null : new Date(end).toISOString().slice(0, 10);
  return { q: narrowing && q ? `${narrowing} (${q})` : q || narrowing, since: from, until, sort };
}

function controls(list) {
  const now = filters();
  const change = (options, how) => {
    setOptions(options, how);
    list.restart();
  };
  const input = (name, attributes) =>
    h("input", { value: now[name], onchange: ({ target }) => change({ [name]: target.value.trim() }), ...attributes });
  return [
    h(
      "div.toolbar",
      { role: "search" },
      searchField("Search articles", now.q, (q) => change({ q }, { replace: Boolean(filters().q) }), 1000),
      segments("Show", KINDS, now.show, (show) => change({ show })),
      segments("Order", ORDERS, now.sort, (sort) => change({ sort })),
    ),
    h(
      "div.toolbar.filters",
      field("From", input("from", { type: "date" })),
      field("To", input("to", { type: "date" })),
      field("Source", input("source", { placeholder: "A name or a site" })),
      field("Language", input("language", { placeholder: "A code, such as de" })),
    ),
  ];
}
