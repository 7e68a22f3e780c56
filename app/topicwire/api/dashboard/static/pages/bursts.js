// The words that are in many more articles than usual.

import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { count, percent } from "../core/format.js";
import { link } from "../core/routes.js";
import { setTitle } from "../core/title.js";
import { dayBars } from "../parts/day-bars.js";
import { facts, pageHead } from "../parts/layout.js";
import { PagedList } from "../parts/paged-list.js";
import { empty } from "../parts/states.js";

export async function bursts({ stream, signal }) {
  let isBehind = false;
  const list = new PagedList({
    name: "Bursting words",
    look: "cards",
    memory: "bursts",
    size: 24,
    largestPage: 100,
    fetch: async (page) => (stream.info ? get(`dashboard/streams/${stream.name}/bursts`, page) : { items: [] }),
    onPage: (page) => (isBehind = page?.progress < 1),
    keyOf: (burst) => burst.word,
    draw: (items) => items.map((burst) => card(burst, stream)),
    empty: () =>
      isBehind
        ? empty("The articles are still being indexed")
        : empty("No word is bursting", "A word shows here when a day's articles use it far more than usual."),
  });
  setTitle("Bursts", stream.name);
  stream.onChange(() => list.refresh(), signal);
  await list.refresh();
  const lede = h(
    "p.lede",
    "Words in far more of the latest day's articles than usual, strongest first. Bars show each day's share.",
    " Words that only old news has raised are left out.",
  );
  return h("div", pageHead("Bursting words", lede), list.element);
}

function card({ word, query, found, trajectory }, stream) {
  const { date, share } = trajectory.at(-1);
  const href = link(stream.name, "search", { q: query, from: date, to: date });
  return h(
    "li.card",
    { "data-key": word },
    h("a.headline.cover", { href, dir: "auto", "data-stop": true }, word),
    facts(count(found, "article"), percent(share)),
    dayBars(trajectory),
  );
}
