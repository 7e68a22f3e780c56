// One webhook: how it fares, its latest attempts, and the ways to test, change and delete it.

import { get, send } from "../core/api.js";
import { h } from "../core/dom.js";
import { HOUR, moment, sentence, timeTag } from "../core/format.js";
import { repeat } from "../core/pacing.js";
import { patch } from "../core/patch.js";
import { link, redirect } from "../core/routes.js";
import { setTitle } from "../core/title.js";
import { actionButton, ask, button, confirm, field, select } from "../parts/forms.js";
import { backLink, badge, facts, listPanel, pageHead, panel } from "../parts/layout.js";
import { PagedList } from "../parts/paged-list.js";
import { empty, readOnlyNote, toast } from "../parts/states.js";
import { addressOf, DELIVERY_MILLISECONDS, showSecret, standingOf, webhookChoices } from "../parts/webhook-facts.js";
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

export async function webhook({ stream, route, writes, signal, reload }) {
  const [path, listed] = [`${stream.path}/webhooks/${route.id}`, link(stream.name, "webhooks")];
  const head = h("div");
  const attempts = new PagedList({
    name: "Attempts",
    size: 10,
    fetch: (page) => get(`${path}/deliveries`, page),
    keyOf,
    draw: (deliveries) => deliveries.map(attemptRow),
    empty: () => empty("Nothing sent yet"),
  });

  async function refresh() {
    const [now] = await Promise.all([get(path), attempts.refresh()]);
    const overlap =
      Date.parse(now.overlap_ends_at) > Date.now() &&
      h("p.hint", `The old secret works until ${moment(now.overlap_ends_at)}.`);
    patch(
      head,
      pageHead(now.channel ?? new URL(now.url).host, [h("p.lede", addressOf(now)), standingOf(now), overlap]),
      writes && tools(now),
    );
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

  const [first, choices] = await Promise.all([refresh(), writes && webhookChoices(stream)]);
  setTitle("Webhook", stream.name);
  repeat(
    () => refresh().catch((error) => (error.status === 404 ? reload() : Promise.reject(error))),
    DELIVERY_MILLISECONDS,
    signal,
  );
  const save = (fields) => change(fields).then(() => toast("The webhook is saved."));
  const editing = writes
    ? panel("Settings", webhookForm(first, choices, "Save", save))
    : readOnlyNote("change or test a webhook");
  return h(
    "div.narrow",
    backLink(listed, "Webhooks"),
    head,
    h("div.stack", listPanel("Latest attempts", null, attempts.element), editing),
  );
}

const keyOf = (delivery) => `${delivery.attempted_at} ${delivery.event_id}`;

const attemptRow = (delivery) =>
  h(
    "li.row",
    { "data-key": keyOf(delivery) },
    h(
      "div.row-text",
      h("p.name", eventName(delivery.type), delivery.headline && `: ${delivery.headline}`),
      facts(
        timeTag(delivery.attempted_at),
        delivery.attempt > 1 && `attempt ${delivery.attempt}`,
        delivery.error ?? (delivery.status && `answered ${delivery.status}`),
      ),
    ),
    badge(...OUTCOMES[delivery.outcome]),
  );

async function ping(path) {
  const { error } = await send("POST", `${path}/ping`);
  toast(error ? `The test failed: ${sentence(error)}` : "The test was delivered.");
}

function askToRotate(path, refresh) {
  const choice = field("The old secret", select(OVERLAPS, "86400", { name: "seconds" }));
  const lede = "While both secrets work, the receiver can change over without missing anything.";
  ask("Make a new secret?", lede, choice, "Make a new secret", async ({ seconds }) => {
    const rotated = await send("POST", `${path}/rotate`, { overlap_seconds: Number(seconds) });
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
