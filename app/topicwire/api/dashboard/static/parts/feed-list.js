// A stream's feeds, by folder, each with its last success and its last error.

import { send } from "../core/api.js";
import { h } from "../core/dom.js";
import { count, number, sentence, timeTag } from "../core/format.js";
import { repeat } from "../core/pacing.js";
import { patch } from "../core/patch.js";
import { link } from "../core/routes.js";
import { folderField } from "./feed-form.js";
import { actionButton, ask, button, confirm, field } from "./forms.js";
import { badge, facts } from "./layout.js";
import { pageOf, PagedList } from "./paged-list.js";
import { empty, toast } from "./states.js";

// A poll of a feed raises no event.
const REFRESH_MILLISECONDS = 2000;
const STATUSES = {
  pending: ["Waiting"],
  ok: ["Working", "good"],
  failing: ["Failing", "bad"],
  gone: ["Gone", "bad"],
  paused: ["Paused", "bad"],
};

export function feedList({ stream, writes, signal }) {
  const folders = h("datalist", { id: "folders" });
  const list = new PagedList({
    name: "Feeds",
    memory: "feeds",
    size: 100,
    async fetch(page) {
      const feeds = (await stream.all("feeds")).sort((a, b) => (a.folder ?? "").localeCompare(b.folder ?? ""));
      const names = new Set(feeds.map(({ folder }) => folder).filter(Boolean));
      patch(
        folders,
        [...names].map((value) => h("option", { value })),
      );
      return pageOf(feeds, page);
    },
    draw: (feeds) =>
      [...Map.groupBy(feeds, ({ folder }) => folder)].flatMap(([folder, own]) => [
        folder && heading(folder, stream),
        ...own.map((feed) => row(feed, writes && actions(feed, stream, list))),
      ]),
    empty: () => empty("No feeds", "Add one, and its items will join this stream as they are published."),
  });
  list.element.append(folders);
  repeat(() => list.refresh(), REFRESH_MILLISECONDS, signal);
  return list;
}

function heading(folder, stream) {
  // A query has no way to write a quotation mark.
  const href = !folder.includes('"') && link(stream.name, "briefing", { q: `folder:"${folder}"` });
  return h(
    "li.group",
    { "data-key": `/${folder}` },
    h("h2", { dir: "auto" }, folder),
    href && h("a.more", { href }, "Its briefing"),
  );
}

const isUseless = (feed) => feed.status === "ok" && feed.item_count > 0 && feed.skipped_count === feed.item_count;

const row = (feed, tools) =>
  h(
    "li.row.wrapping",
    { "data-key": feed.id },
    h(
      "div.row-text",
      h("p.name", { dir: "auto" }, feed.title ?? feed.url),
      feed.title && h("p.hint", feed.url),
      facts(
        isUseless(feed) ? badge("All items skipped", "bad") : badge(...(STATUSES[feed.status] ?? [feed.status])),
        feed.last_success_at ? ["Last success ", timeTag(feed.last_success_at)] : "Not read yet",
        feed.item_count !== null && count(feed.item_count, "item"),
        feed.skipped_count > 0 && !isUseless(feed) && `${number(feed.skipped_count)} skipped`,
        feed.failures > 1 && `${count(feed.failures, "failure")} in a row`,
      ),
      feed.last_error && lastError(feed),
    ),
    tools,
  );

const lastError = (feed) =>
  h(
    feed.status === "ok" && !isUseless(feed) ? "p.hint" : "p.fault",
    "Last error ",
    timeTag(feed.last_error_at),
    `: ${sentence(feed.last_error)}`,
  );

function actions({ id, url, interval_seconds, folder, title }, stream, list) {
  const readNow = () =>
    send("POST", `${stream.path}/feeds`, { url, interval_seconds }).then(() =>
      toast("The feed will be read in a moment."),
    );
  const fields = () => [
    field("Name", h("input", { name: "title", value: title, maxlength: 200, placeholder: "Optional" })),
    folderField(folder),
  ];
  const change = () =>
    ask("Change the feed", url, fields(), "Save", async (values) => {
      const changes = Object.entries(values).filter(([name, value]) => value !== ({ folder, title }[name] ?? ""));
      await send("POST", `${stream.path}/feeds`, { url, ...Object.fromEntries(changes) });
      await list.reveal(id);
    });
  const remove = () =>
    confirm("Remove this feed?", `${url} will no longer be read. Its articles stay.`, "Remove", async () => {
      await send("DELETE", `${stream.path}/feeds/${id}`);
      await list.refresh();
    });
  return h(
    "div.tools",
    actionButton("Read now", readNow, { class: "quiet", "aria-label": `Read now: ${url}` }),
    button("Change…", change, { class: "quiet", "aria-label": `Change ${url}` }),
    button("Remove", remove, { class: "quiet", "aria-label": `Remove ${url}` }),
  );
}
