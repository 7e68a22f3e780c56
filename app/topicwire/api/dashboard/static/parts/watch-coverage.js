// A watch's coverage in the period that the address names, and that of the watches beside it.

import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { count, DAY, day, isoDay, number, percent, sentence } from "../core/format.js";
import { patch } from "../core/patch.js";
import { currentRoute, link, setOptions } from "../core/routes.js";
import { awaitIndex, changeOf, coverageChart, outletsPanel, readCoverage } from "./coverage.js";
import { actionButton, ask, checkbox, segments } from "./forms.js";
import { facts, figures, listPanel } from "./layout.js";
import { toast } from "./states.js";
import { MATCHES } from "./watch-form.js";

const PERIODS = { 7: "Week", 30: "Month", 90: "Quarter" };
const COUNTS = { document_count: "Articles", topic_count: "Topics", source_count: "Sources" };
const USUAL_OTHERS = 4;
const MOST_OTHERS = 9;

export class WatchCoverage {
  main = h("div.stack");
  outlets = h("div.stack.unless-blank");
  #turn = 0;

  constructor(stream) {
    this.stream = stream;
  }

  async refresh(watch) {
    const [turn, { stream }] = [++this.#turn, this];
    this.watch = watch;
    const { days, match } = this.#choices();
    const [today, watches] = await Promise.all([lastDayOf(stream), stream.all("watches")]);
    // Whole days, so that the first bar is whole, and a search from that date finds the same articles.
    const since = new Date(Date.parse(today) - (days - 1) * DAY).toISOString().slice(0, 10);
    const others = watches.filter(({ id }) => id !== watch.id);
    const compared = [watch, ...chosenAmong(others)];
    const read = (list, match) =>
      readCoverage(
        stream,
        list.map(({ query }) => query),
        { since, match },
      ).catch(refused);
    // The comparison is read apart, so that another watch's slow query cannot hide this one's figures.
    const [about, mention, all] = await Promise.all([
      read([watch], "about"),
      read([watch], "mention"),
      compared.length > 1 && read(compared, match),
    ]);
    const [own, fault] = [{ about, mention }[match], about.fault ?? mention.fault];
    const hasPast = own.can_compare;
    if (turn !== this.#turn) return;
    const search = { q: watch.query, from: since, match, sort: "recent" };
    const passing = !fault && mention.items[0].document_count - about.items[0].document_count;
    const content =
      fault ??
      overview(
        own,
        hasPast,
        passing,
        link(stream.name, "search", search),
        awaitIndex(own, () => this.refresh(watch)),
      );
    const comparison = all && (all.fault ? h("div.inset", all.fault) : table(all, hasPast, compared, stream));
    patch(
      this.main,
      listPanel("Coverage", this.#controls(), h("div.coverage", content)),
      others.length > 0 &&
        listPanel(
          "Beside other watches",
          actionButton("Choose…", () => this.#choose()),
          comparison,
        ),
    );
    patch(this.outlets, !fault && outletsPanel(own.items[0], stream, search));
  }

  #choices() {
    const { days, match } = currentRoute().options;
    return {
      days: Object.hasOwn(PERIODS, days) ? days : "7",
      match: Object.hasOwn(MATCHES, match) ? match : this.watch.match,
    };
  }

  #change(options) {
    setOptions(options, { replace: true });
    return this.refresh(this.watch).catch((error) => toast(sentence(error.message)));
  }

  #controls() {
    const now = this.#choices();
    return [
      segments("Articles", MATCHES, now.match, (match) => this.#change({ match })),
      segments("Period", PERIODS, now.days, (days) => this.#change({ days })),
    ];
  }

  async #choose() {
    const others = (await this.stream.all("watches")).filter(({ id }) => id !== this.watch.id);
    const chosen = chosenAmong(others);
    const boxes = others.map((one) => checkbox(h("bdi", one.name), { name: one.id, checked: chosen.includes(one) }));
    ask(
      "Compare with",
      `Up to ${MOST_OTHERS} other watches.`,
      h("div.checkboxes", boxes),
      "Compare",
      async (values) => {
        const ids = Object.keys(values);
        if (ids.length > MOST_OTHERS) throw new Error(`Choose at most ${MOST_OTHERS}.`);
        await this.#change({ beside: ids.join(",") || "none" });
      },
    );
  }
}

/** A replay's last articles are ahead of its clock. */
async function lastDayOf(stream) {
  const [{ present }, { items }] = await Promise.all([
    get(`dashboard/streams/${stream.name}/present`),
    stream.list("topics", { sort: "recent", limit: 1 }),
  ]);
  return isoDay(Math.max(Date.parse(present), ...items.map((topic) => Date.parse(topic.last_seen))));
}

function chosenAmong(others) {
  const ids = currentRoute().options.beside?.split(",");
  return ids ? others.filter(({ id }) => ids.includes(id)).slice(0, MOST_OTHERS) : others.slice(0, USUAL_OTHERS);
}

function refused(error) {
  if (error.status !== 422) throw error;
  return { fault: h("p.fault", sentence(error.message)) };
}

function overview({ items: [item], match, previous_since }, hasPast, passing, href, lag) {
  const change = (key) => hasPast && [" ", h("small", changeOf(item[key], item.previous[key]))];
  const figure = ([key, name]) => [name, [number(item[key]), change(key)]];
  return [
    figures(...Object.entries(COUNTS).map(figure)),
    coverageChart(item, "day"),
    facts(
      h("a", { href }, "Show the articles"),
      passing > 0 && `${count(passing, "passing mention")} ${match === "about" ? "left out" : "included"}`,
      hasPast
        ? `Compared with the period that began on ${day(previous_since)}`
        : `Not compared with the period before: the stream does not reach back to ${day(previous_since)}`,
      lag,
    ),
  ];
}

function table({ items }, hasPast, watches, stream) {
  const { days, match } = currentRoute().options;
  const row = (item, place) =>
    h(
      "tr",
      { "aria-current": place === 0 && "true" },
      h(
        "th",
        { scope: "row" },
        h(
          "a",
          { href: link(stream.name, `watches/${watches[place].id}`, { days, match }), dir: "auto" },
          watches[place].name,
        ),
      ),
      h("td", number(item.document_count)),
      hasPast && h("td", changeOf(item.document_count, item.previous.document_count)),
      h("td", percent(item.share), h("i", { style: { width: `${100 * item.share}%` } })),
    );
  const names = ["Watch", "Articles", hasPast && "Change", "Share"].map((name) => name && h("th", { scope: "col" }, name));
  return h("table.comparison", h("thead", h("tr", names)), h("tbody", items.map(row)));
}
