// One webhook: how it fares, its latest attempts, and the ways to test, change and delete it.

import { get, send } from "../core/api.js";
import { h } from "../core/dom.js";
import { HOUR, moment, sentence, timeTag } from "../core/format.js";
import { patch } from "../core/patch.js";
import { link, redirect } from "../core/routes.js";
import { setTitle } from "../core/title.js";
import { actionButton, ask, button, confirm, field, select } from "../parts/forms.js";
import { backLink, badge, facts, listPanel, pageHead, panel } from "../parts/layout.js";
import { PagedList } from "../parts/paged-list.js";
import { empty, readOnlyNote, toast } from "../parts/states.js";
import {
  addressOf,
  catchUpWatches,
  DELIVERY_MILLISECONDS,
  purposeOf,
  showSecret,
  standingOf,
  webhookChoices,
} from "../parts/webhook-facts.js";
import { eventName, webhookForm } from "../parts/webhook-form.js";

const OUTCOMES = {
  delivered: ["Delivered", "good"],
  retrying: ["Will try again", "accent"],
  failed: ["Failed", "bad"],
};
const OVERLAPS = {
  0: "Stops at once",
  3600: "Works for an hour more",
  86400: "Works for a day more",
  604800: "Works for a week more",
};
const HOURS = { 1: "The last hour", 24: "The last day", 168: "The last week" };

export async function webhook({ stream, route, writes, follow, reload }) {
  const [path, listed] = [`${stream.path}/webhooks/${route.id}`, link(stream.name, "webhooks")];
  const [head, choices] = [h("div"), await webhookChoices(stream)];
  const attempts = new PagedList({
    name: "Attempts",
    size: 10,
    fetch: (page) => get(`${path}/deliveries`, page),
    keyOf,
    draw: (deliveries) => deliveries.map(attemptRow),
    empty: () => empty("Nothing sent yet"),
  });
  const missed = new PagedList({
    name: "Missed",
    size: 10,
    fetch: (page) => get(`${path}/missed`, page),
    onPage: (page) => (missedPanel.hidden = !page?.items.length),
    keyOf: (event) => event.event_id,
    draw: (events) => events.map((event) => eventRow(event.event_id, event, event.error)),
    empty: () => empty("Nothing is missed"),
  });
  const missedPanel = listPanel("Not delivered", null, missed.element);

  async function refresh() {
    const [now] = await Promise.all([get(path), attempts.refresh(), missed.refresh()]);
    await catchUpWatches(choices, [now], stream);
    const overlap =
      Date.parse(now.overlap_ends_at) > Date.now() &&
      h("p.hint", `The old secret works until ${moment(now.overlap_ends_at)}.`);
    const lede = [h("p.lede", addressOf(now)), purposeOf(now, choices), standingOf(now), overlap];
    patch(head, pageHead(now.channel ?? new URL(now.url).host, lede), writes && tools(now));
    return now;
  }

  const change = (fields) => send("PATCH", path, fields).then(refresh);
  const tools = ({ enabled }) =>
    h(
      "div.tools.wrapping",
      actionButton("Send a test", () => ping(path).then(refresh)),
      actionButton(enabled ? "Pause" : "Resume", () => change({ enabled: !enabled })),
      button("Send again…", () => askToReplay(path)),
      button("New secret…", () => askToRotate(path, refresh)),
      button("Delete…", () =>
        confirm("Delete this webhook?", "Events that wait for it will not be sent.", "Delete", () =>
          send("DELETE", path).then(() => redirect(listed)),
        ),
      ),
    );

  const first = await refresh();
  setTitle("Webhook", stream.name);
  follow(refresh, DELIVERY_MILLISECONDS);
  async function save(changes, saved) {
    await send("PATCH", path, changes);
    saved();
    toast("The webhook is saved.");
    await reload();
  }
  const editing = writes
    ? panel("Settings", webhookForm(first, choices, () => get(path), save))
    : readOnlyNote("change or test a webhook");
  return h(
    "div.narrow",
    backLink(listed, "Webhooks"),
    head,
    h("div.stack", missedPanel, listPanel("Latest attempts", null, attempts.element), editing),
  );
}

const keyOf = (delivery) => `${delivery.attempted_at} ${delivery.event_id}`;

const attemptRow = (delivery) =>
  eventRow(
    keyOf(delivery),
    delivery,
    timeTag(delivery.attempted_at),
    delivery.attempt > 1 && `attempt ${delivery.attempt}`,
    delivery.error ?? (delivery.status && `answered ${delivery.status}`),
  );

function eventRow(key, { type, headline, next_attempt_at: next, outcome }, ...details) {
  const name = h("p.name", eventName(type), headline && [": ", h("bdi", headline)]);
  const coming = Date.parse(next) > Date.now() && ["next attempt ", timeTag(next, moment)];
  const text = h("div.row-text", name, facts(...details, coming));
  return h("li.row", { "data-key": key }, text, badge(...OUTCOMES[outcome]));
}

async function ping(path) {
  const { error } = await send("POST", `${path}/ping`);
  toast(error ? `The test failed: ${sentence(error)}` : "The test was delivered.");
}

function askToRotate(path, refresh) {
  const choice = field("The old secret", select(OVERLAPS, "86400", { name: "seconds" }));
  const lede = "While both secrets work, the receiver can change over without missing anything.";
  ask("Make a new secret?", lede, choice, "Make a new secret", async ({ seconds }) => {
    const rotated = await send("POST", `${path}/rotate`, { overlap_seconds: Number(seconds) }, { lasting: true });
    showSecret(rotated);
    await refresh();
  });
}

function askToReplay(path) {
  const choice = field("The events of", select(HOURS, "1", { name: "hours" }));
  ask(
    "Send events again?",
    "Those that were delivered are sent again too.",
    choice,
    "Send again",
    async ({ hours }) => {
      const { enabled } = await send("POST", `${path}/replay`, { since: new Date(Date.now() - hours * HOUR) });
      toast(enabled ? "The events will be sent in a moment." : "This webhook is paused. Resume it to send the events.");
    },
  );
}
