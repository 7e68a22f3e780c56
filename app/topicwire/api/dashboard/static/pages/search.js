// Articles by their words, period, source and language.

import { h } from "../core/dom.js";
import { DAY, sentence } from "../core/format.js";
import { languageCodes } from "../core/languages.js";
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
const MATCHES = { mention: "Any mention", about: "About it" };
const HELP = 'Use words, "a phrase", prefix*, OR, -without, or title:word.';
const NOTHING = { items: [], next: null, total: 0, progress: 1 };
const LANGUAGES = languageCodes();

export async function search({ stream, follow }) {
  const summary = h("div", { role: "status" });
  let last = NOTHING;
  const list = new PagedList({
    name: "Results",
    memory: "results",
    async fetch(page) {
      const fault = faultOf(filters());
      if (fault || !isAsked() || !stream.info) return { ...NOTHING, fault };
      return findPage(`dashboard/streams/${stream.name}/search`, { ...query(), ...page });
    },
    onPage(found) {
      last = found;
      const counted = found && !found.fault && isAsked() && foundFacts(found, filters().show.slice(0, -1));
      patch(summary, facts(...(counted || ["In titles and whole texts"])));
    },
    draw: (items) => items.map((item) => ("matches" in item ? topicRow : articleRow)(item, stream)),
    empty: () => empty(last.fault ? sentence(last.fault) : isAsked() ? "Nothing matches" : "Type a search", HELP),
  });
  setTitle("Search", stream.name);
  follow(() => list.refresh());
  await list.refresh();
  const results = h("section.panel.flush", { "aria-label": "Search" }, controls(list), list.element);
  return h("div", pageHead("Search", summary), results);
}

function filters() {
  const { q = "", source = "", language = "", from = "", to = "", sort, show, match } = currentRoute().options;
  const one = (choices, choice) => (Object.hasOwn(choices, choice) ? choice : Object.keys(choices)[0]);
  return { q, source, language, from, to, sort: one(ORDERS, sort), show: one(KINDS, show), match: one(MATCHES, match) };
}

const isAsked = () => ["q", "source", "language", "from", "to"].some((name) => filters()[name]);

function faultOf({ from, to, language }) {
  if (from && to && from > to) return "The first day must not be after the last";
  return language && !codeOf(language) ? `No language is called “${language}”` : null;
}

/** From a code, or from a name. */
function codeOf(language) {
  const named = [...LANGUAGES].find(([name]) => name.toLowerCase() === language.toLowerCase());
  return named?.[1] ?? (/^[a-z]{2,3}([-_]\w+)*$/i.test(language) ? language : null);
}

/** The last day counts whole. Days are in the stream's zone. */
function query() {
  const { from, to, language, ...rest } = filters();
  const end = Date.parse(to) + DAY;
  const until = Number.isNaN(end) ? null : new Date(end).toISOString().slice(0, 10);
  return { ...rest, language: codeOf(language), since: from, until };
}

function controls(list) {
  const now = filters();
  let typedIn = null;
  const change = (options, how) => {
    typedIn = null;
    setOptions(options, how);
    list.restart();
  };
  // A date changes with each digit of its year. All that is typed in one field is one step back.
  function onchange({ target }) {
    if (!target.validity.valid) return;
    change({ [target.name]: target.value.trim() }, { replace: typedIn === target });
    typedIn = target;
  }
  const input = (name, attributes) => h("input", { name, value: now[name], onchange, ...attributes });
  const date = { type: "date", min: "1000-01-01", max: "9998-12-31" };
  const languages = [...LANGUAGES.keys()].sort().map((value) => h("option", { value }));
  return [
    h(
      "div.toolbar",
      { role: "search" },
      searchField("Search articles", now.q, (q) => change({ q }, { replace: Boolean(filters().q) }), 1000),
      segments("Show", KINDS, now.show, (show) => change({ show })),
      segments("Articles", MATCHES, now.match, (match) => change({ match })),
      segments("Order", ORDERS, now.sort, (sort) => change({ sort })),
    ),
    h(
      "div.toolbar.filters",
      field("From", input("from", date)),
      field("To", input("to", date)),
      field("Source", input("source", { placeholder: "A name or a site" })),
      field("Language", input("language", { placeholder: "A name or a code", list: "languages" })),
      h("datalist", { id: "languages" }, languages),
    ),
  ];
}
