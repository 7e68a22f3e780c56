// The briefings that are sent at a time of day, and the channels that they can go to.

import { get, send } from "../core/api.js";
import { h } from "../core/dom.js";
import { moment, sentence, timeTag } from "../core/format.js";
import { QUIET_CHANGE_MILLISECONDS } from "../core/pacing.js";
import { setTitle } from "../core/title.js";
import { actionButton, button, confirm, openDialog } from "../parts/forms.js";
import { badge, facts, pairs, panel } from "../parts/layout.js";
import { PagedList } from "../parts/paged-list.js";
import { copyable } from "../parts/recipes.js";
import { DAYS, NEW_SCHEDULE, newScheduleForm, scheduleForm } from "../parts/schedule-form.js";
import { settingsPage } from "../parts/settings-frame.js";
import { empty, readOnlyNote, toast } from "../parts/states.js";
import { BADGES } from "../parts/webhook-facts.js";

const EXAMPLE = `TOPICWIRE_CHANNELS='{"phone": "ntfy://ntfy.example.com/news"}'`;

export async function schedules(context) {
  const { stream, route, writes, follow } = context;
  const [{ items: channels }, watches] = await Promise.all([get("v1/channels"), stream.all("watches")]);
  const choices = { channels, watches };
  const list = new PagedList({
    name: "Schedules",
    fetch: (page) => stream.list("schedules", page),
    draw: (items) => items.map((one) => row(one, watches, writes && actions(one, stream, choices, list))),
    empty: () => empty("No schedules", "Add one to get the main stories by email, on a phone or in a chat."),
  });

  async function add(fields) {
    const { id } = await send("POST", `${stream.path}/schedules`, fields);
    toast("The schedule is added.");
    await stream.read();
    await list.reveal(id);
  }

  setTitle("Schedules", stream.name);
  follow(() => list.refresh(), QUIET_CHANGE_MILLISECONDS);
  await list.refresh();
  const blank = { ...NEW_SCHEDULE, watch: [route.options.watch].filter(Boolean) };
  const adding = writes
    ? channels.length > 0 && panel("Add a schedule", newScheduleForm(blank, choices, add))
    : readOnlyNote("add or change schedules");
  const lede = "Briefings that are sent at a time of day. Each covers the time since the last.";
  return settingsPage(context, "Schedules", lede, h("div.panel.flush", list.element), adding, channelsPanel(channels));
}

function subjectOf({ title, q, watch }, watches) {
  const names = watch.map((id) => watches.find((one) => one.id === id)?.name ?? "Another watch");
  return title || q || names.join(", ") || "The main stories";
}

const daysOf = ({ days }) =>
  days.length === Object.keys(DAYS).length ? "every day" : `on ${days.map((day) => DAYS[day]).join(", ")}`;

const row = (schedule, watches, tools) =>
  h(
    "li.row.wrapping",
    { "data-key": schedule.id },
    h(
      "div.row-text",
      h("p.name", { dir: "auto" }, subjectOf(schedule, watches)),
      h("p.hint", `To ${schedule.channel} at ${schedule.at} ${daysOf(schedule)}`),
      facts(
        badge(...BADGES[schedule.status]),
        schedule.last_sent_at && ["Last sent ", timeTag(schedule.last_sent_at)],
        schedule.next_at && ["Next ", timeTag(schedule.next_at, moment)],
      ),
      schedule.last_error && h("p.fault", sentence(schedule.last_error)),
    ),
    tools,
  );

function actions({ id, enabled }, stream, choices, list) {
  const path = `${stream.path}/schedules/${id}`;
  const save = (changes) => send("PATCH", path, changes).then(() => list.refresh());

  const sendNow = () =>
    send("POST", `${path}/send`)
      .then(() => toast("The briefing is sent."))
      .finally(() => list.refresh());

  async function change() {
    const latest = () => get(path);
    const form = scheduleForm(await latest(), choices, latest, (changes) => save(changes).then(() => dialog.close()));
    const dialog = openDialog("Change the schedule", form);
  }

  const remove = () =>
    confirm("Delete this schedule?", "Its briefing will no longer be sent.", "Delete", () =>
      send("DELETE", path).then(() => list.refresh()),
    );
  const quiet = { class: "quiet" };
  return h(
    "div.tools",
    actionButton("Send now", sendNow, quiet),
    actionButton(enabled ? "Pause" : "Resume", () => save({ enabled: !enabled }), quiet),
    actionButton("Change…", change, quiet),
    button("Delete…", remove, quiet),
  );
}

const channelsPanel = (channels) =>
  panel(
    "Channels",
    channels.length > 0
      ? pairs(...channels.map(({ name, service }) => [name, service]))
      : h("p", "A schedule needs a channel, and this server has none that you may use."),
    h(
      "p.hint",
      "Schedules and webhooks can send to a channel. Whoever runs the server names them before it starts, each with an Apprise URL:",
    ),
    copyable(EXAMPLE),
  );
