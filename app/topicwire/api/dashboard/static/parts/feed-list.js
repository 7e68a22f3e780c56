// A stream's feeds, each with its last success and its last error.

import { send } from "../core/api.js";
import { h } from "../core/dom.js";
import { count, number, sentence, timeTag } from "../core/format.js";
import { repeat } from "../core/pacing.js";
import { actionButton, button, confirm } from "./forms.js";
import { badge, facts } from "./layout.js";
import { PagedList } from "./paged-list.js";
import { empty, toast } from "./states.js";

// A poll of a feed raises no event.
const REFRESH_MILLISECONDS = 2000;
const STATUSES = {
  pending: ["Waiting"],
  ok: ["Working", "good"],
  failing: ["Failing", "bad"],
  gone: ["Gone", "bad"],
};

export function feedList({ stream, writes, signal }) {
  const list = new PagedList({
    name: "Feeds",
    memory: "feeds",
    size: 100,
    fetch: (page) => stream.list("feeds", page),
    draw: (feeds) => feeds.map((feed) => row(feed, writes && actions(feed, stream, list))),
    empty: () => empty("No feeds", "Add one, and its items will join this stream as they are published."),
  });
  repeat(() => list.refresh(), REFRESH_MILLISECONDS, signal);
  return list;
}

const isUseless = (feed) => feed.status === "ok" && feed.item_count > 0 && feed.skipped_count === feed.item_count;

const row = (feed, tools) =>
  h(
    "li.row.wrapping",
    { "data-key": feed.id },
    h(
      "div.row-text",
      h("p.name", feed.url),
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

function actions({ id, url, interval_seconds }, stream, list) {
  const readNow = () =>
    send("POST", `${stream.path}/feeds`, { url, interval_seconds }).then(() =>
      toast("The feed will be read in a moment."),
    );
  const remove = () =>
    confirm("Remove this feed?", `${url} will no longer be read. Its articles stay.`, "Remove", async () => {
      await send("DELETE", `${stream.path}/feeds/${id}`);
      await list.refresh();
    });
  return h(
    "div.tools",
    actionButton("Read now", readNow, { class: "quiet", "aria-label": `Read now: ${url}` }),
    button("Remove", remove, { class: "quiet", "aria-label": `Remove ${url}` }),
  );
}
