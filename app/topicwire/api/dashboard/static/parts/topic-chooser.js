// A dialog for finding the other topic of a correction.

import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { count, timeTag } from "../core/format.js";
import { form, openDialog, searchField, submit } from "./forms.js";
import { findPage } from "./found.js";
import { facts } from "./layout.js";
import { PagedList } from "./paged-list.js";
import { empty } from "./states.js";
import { nameOf } from "./topic-row.js";

const SEARCHED_KEYWORDS = 3;
const SUGGESTIONS = 8;

/** The ids of those topics that have been archived for too long to merge or move. */
export async function tooOldToMerge(stream, topics) {
  const ids = topics.filter(({ status }) => status === "archived").map(({ id }) => id);
  const { items } = ids.length ? await get(`dashboard/streams/${stream.name}/mergeable`, { ids }) : { items: [] };
  return ids.filter((id) => !items.includes(id));
}

/** It first suggests topics that are like `near`. `action` gets the chosen one, and `onDone` runs once it has closed. */
export function chooseTopic(stream, { title, lede, near, isOffered, verb, advice, action, onDone }) {
  let words = "";
  const list = new PagedList({
    name: "Other topics",
    size: SUGGESTIONS,
    largestPage: 100,
    async fetch(query) {
      const page = await (words
        ? others(`${stream.path}/search/topics`, isOffered, { q: words, ...query })
        : suggest(stream, near, isOffered));
      const old = await tooOldToMerge(stream, page.items);
      return { ...page, items: page.items.map((other) => ({ ...other, isTooOld: old.includes(other.id) })) };
    },
    draw: (topics) => topics.map((topic) => row(topic, verb)),
    empty: () =>
      empty(words ? "No other topic has these words" : "No similar topic", "Search for the one that you mean."),
  });
  const finder = searchField("Find the other topic", "", (typed) => {
    words = typed;
    list.restart();
  });
  const choice = form(agree, list.element, h("div.inline", h("p.hint", advice), submit(verb)));
  const dialog = openDialog(title, h("p.lede", { dir: "auto" }, lede), finder, choice);
  list.restart();

  async function agree({ other }) {
    if (!other) throw new Error("Choose a topic first.");
    await action(list.items.find(({ id }) => id === other));
    if (!dialog.open) return;
    dialog.close();
    await onDone();
  }
}

const row = (topic, verb) =>
  h(
    "li",
    { "data-key": topic.id },
    h(
      "label.row.option",
      h("input", { type: "radio", name: "other", value: topic.id, disabled: topic.isTooOld }),
      h(
        "div.row-text",
        h("bdi", nameOf(topic)),
        facts(
          count(topic.document_count, "article"),
          timeTag(topic.last_seen),
          topic.isTooOld && `too old to ${verb.toLowerCase()}`,
        ),
      ),
    ),
  );

async function others(path, isOffered, query) {
  const page = await findPage(path, query);
  return { ...page, items: page.items.filter(isOffered) };
}

/** The topics that share most keywords with this one. */
async function suggest(stream, topic, isOffered) {
  const status = topic.status === "active" ? "active" : null;
  const searches = topic.keywords
    .slice(0, SEARCHED_KEYWORDS)
    .map((word) => others(`${stream.path}/topics`, isOffered, { q: `"${word}"`, status, limit: 100 }));
  const found = new Map((await Promise.all(searches)).flatMap((page) => page.items).map((item) => [item.id, item]));
  const own = new Set(topic.keywords.map((word) => word.toLowerCase()));
  const shared = (other) => other.keywords.filter((word) => own.has(word.toLowerCase())).length;
  const items = [...found.values()].filter(shared).sort((a, b) => shared(b) - shared(a));
  return { items: items.slice(0, SUGGESTIONS), next: null };
}
