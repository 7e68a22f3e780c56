// Finding the topic that is the same story, and merging with it.

import { get, send } from "../core/api.js";
import { h } from "../core/dom.js";
import { count, timeTag } from "../core/format.js";
import { form, openDialog, searchField, submit } from "./forms.js";
import { findPage } from "./found.js";
import { facts } from "./layout.js";
import { PagedList } from "./paged-list.js";
import { empty, toast } from "./states.js";
import { nameOf } from "./topic-row.js";

const SEARCHED_KEYWORDS = 3;
const SUGGESTIONS = 8;

let lastMerged;

/** Whether this tab has just merged the topic, and so has told of it. */
export const wasMergedHere = (id) => id === lastMerged;

/** The ids of those topics that have been archived for too long to merge. */
export async function tooOldToMerge(stream, topics) {
  const ids = topics.filter(({ status }) => status === "archived").map(({ id }) => id);
  const { items } = ids.length ? await get(`dashboard/streams/${stream.name}/mergeable`, { ids }) : { items: [] };
  return ids.filter((id) => !items.includes(id));
}

export function chooseMerge(stream, topic, onMerged) {
  let words = "";
  const list = new PagedList({
    name: "Other topics",
    size: SUGGESTIONS,
    largestPage: 100,
    async fetch(query) {
      const page = await (words ? others(`${stream.path}/search/topics`, topic, { q: words, ...query }) : suggest(stream, topic));
      const old = await tooOldToMerge(stream, page.items);
      return { ...page, items: page.items.map((other) => ({ ...other, isTooOld: old.includes(other.id) })) };
    },
    draw: (topics) => topics.map(row),
    empty: () =>
      empty(words ? "No other topic has these words" : "No similar topic", "Search for the one that you mean."),
  });
  const finder = searchField("Find the other topic", "", (typed) => {
    words = typed;
    list.restart();
  });
  const advice = h("p.hint", "The two become one, and re-clustering keeps them together.");
  const choice = form(merge, list.element, h("div.inline", advice, submit("Merge")));
  const dialog = openDialog("Merge with another topic", h("p.lede", { dir: "auto" }, nameOf(topic)), finder, choice);
  list.restart();

  async function merge({ other }) {
    if (!other) throw new Error("Choose a topic first.");
    lastMerged = topic.id;
    const merged = await send("POST", `${stream.path}/topics/${topic.id}/merge`, { topic_id: other }).catch((error) => {
      lastMerged = null;
      throw error.status === 409 ? new Error("One of the two is now empty, or too old to merge.") : error;
    });
    dialog.close();
    toast(`Merged. The topic now has ${count(merged.document_count, "article")}.`);
    await onMerged();
  }
}

const row = (topic) =>
  h(
    "li",
    { "data-key": topic.id },
    h(
      "label.row.option",
      h("input", { type: "radio", name: "other", value: topic.id, disabled: topic.isTooOld }),
      h(
        "div.row-text",
        h("bdi", nameOf(topic)),
        facts(count(topic.document_count, "article"), timeTag(topic.last_seen), topic.isTooOld && "too old to merge"),
      ),
    ),
  );

async function others(path, topic, query) {
  const page = await findPage(path, query);
  return { ...page, items: page.items.filter(({ id }) => id !== topic.id) };
}

/** The topics that share most keywords with this one. */
async function suggest(stream, topic) {
  const status = topic.status === "active" ? "active" : null;
  const searches = topic.keywords
    .slice(0, SEARCHED_KEYWORDS)
    .map((word) => others(`${stream.path}/topics`, topic, { q: `"${word}"`, status, limit: 100 }));
  const found = new Map((await Promise.all(searches)).flatMap((page) => page.items).map((item) => [item.id, item]));
  const own = new Set(topic.keywords.map((word) => word.toLowerCase()));
  const shared = (other) => other.keywords.filter((word) => own.has(word.toLowerCase())).length;
  const items = [...found.values()].filter(shared).sort((a, b) => shared(b) - shared(a));
  return { items: items.slice(0, SUGGESTIONS), next: null };
}
