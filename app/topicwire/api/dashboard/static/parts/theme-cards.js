// All of an analysis's themes side by side, to search and to order.

import { h } from "../core/dom.js";
import { day, fractionalCount } from "../core/format.js";
import { currentRoute, link, setOptions } from "../core/routes.js";
import { searchField, segments } from "./forms.js";
import { facts } from "./layout.js";
import { PagedList } from "./paged-list.js";
import { empty } from "./states.js";
import { binName, themeSparkline } from "./theme-trend.js";

const ORDERS = { size: "Largest", peak: "By date" };
const SHOWN_WORDS = 10;

/** Readers count themes from one. */
export const themeLink = (stream, analysis, id) => link(stream.name, `analyses/${analysis.id}`, { theme: id + 1 });
export const themeName = (theme) => theme.label || `Theme ${theme.id + 1}`;

export async function themeCards(analysis, stream) {
  const list = new PagedList({
    name: "Themes",
    look: "cards.wide",
    memory: "themes",
    size: 48,
    fetch: async ({ after, limit }) => pageOf(chosen(analysis.topics), after ?? 0, limit),
    draw: (themes) => themes.map((theme) => card(theme, analysis, stream)),
    empty: () => empty("No theme has these words"),
  });
  const change = (options) => {
    setOptions(options, { replace: true });
    list.restart();
  };
  const { q, sort } = currentRoute().options;
  const search = searchField("Search themes", q, (words) => change({ q: words }));
  const order =
    analysis.interval && segments("Order", ORDERS, sort === "peak" ? sort : "size", (by) => change({ sort: by }));
  const legend = analysis.interval && h("p.hint", "Lines show each theme's share of the articles.");
  await list.refresh();
  return [h("div.toolbar.bare", { role: "search" }, search, order, legend), list.element];
}

const pageOf = (items, start, limit) => ({
  items: items.slice(start, start + limit),
  next: start + limit < items.length ? start + limit : null,
});

const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

function chosen(themes) {
  const { q = "", sort } = currentRoute().options;
  const wanted = plain(q).split(/\s+/);
  const found = themes.filter((theme) => wanted.every((word) => plain(theme.words.join(" ")).includes(word)));
  return sort === "peak" ? found.sort((a, b) => (Date.parse(a.peak) || 0) - (Date.parse(b.peak) || 0)) : found;
}

function card(theme, analysis, stream) {
  const href = themeLink(stream, analysis, theme.id);
  const ends = theme.trend.length > 1 && [analysis.first_published, analysis.last_published];
  return h(
    "li.card",
    { "data-key": theme.id },
    h("a.headline.cover", { href, dir: "auto", "data-stop": true }, themeName(theme)),
    facts(fractionalCount(theme.size, "article"), theme.peak && `stood out ${binName(theme.peak, analysis)}`),
    h(
      "p.excerpt",
      { dir: "auto" },
      theme.words
        .slice(0, SHOWN_WORDS)
        .filter((word) => !theme.label.includes(word))
        .join(", "),
    ),
    ends && themeSparkline(theme, analysis),
    ends &&
      h(
        "div.x-axis",
        { "aria-hidden": "true" },
        ends.map((time) => h("span", day(time))),
      ),
  );
}
