// How a webhook fares, and its secret.

import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { count, moment, sentence, timeTag } from "../core/format.js";
import { button, openDialog } from "./forms.js";
import { badge, facts } from "./layout.js";
import { copyable } from "./recipes.js";
import { readChoices } from "./settings-frame.js";
import { eventName, FORMATS, typesOf } from "./webhook-form.js";

// A delivery raises no event.
export const DELIVERY_MILLISECONDS = 3000;
const NAMED_EVENTS = 2;

/** What the form for a webhook offers. */
export async function webhookChoices(stream) {
  const [choices, watches, channels] = await Promise.all([readChoices(), stream.all("watches"), get("v1/channels")]);
  return { types: choices.event_types, usualTypes: choices.usual_event_types, watches, channels: channels.items };
}

/** Reads the watches again if one of these webhooks has a watch that was made after the page opened. */
export async function catchUpWatches(choices, webhooks, stream) {
  const isNew = ({ watch_id, status }) =>
    watch_id && status !== "watch_deleted" && !choices.watches.some(({ id }) => id === watch_id);
  if (webhooks.some(isNew)) choices.watches = await stream.all("watches");
}

const isFailing = (webhook) => Date.parse(webhook.last_error_at) > (Date.parse(webhook.last_success_at) || 0);

export const BADGES = {
  paused: ["Paused"],
  waiting: ["Waiting"],
  working: ["Working", "good"],
  failing: ["Failing", "bad"],
  watch_deleted: ["Its watch was deleted", "bad"],
};

const status = (webhook) =>
  webhook.status === "paused" ? badge("Paused", isFailing(webhook) ? "bad" : "plain") : badge(...BADGES[webhook.status]);

export const addressOf = (webhook) => webhook.url || `The channel ${webhook.channel}`;

/** What tells it apart from others at the same address. */
export function purposeOf(webhook, choices) {
  const watch = choices.watches.find(({ id }) => id === webhook.watch_id);
  const types = typesOf(webhook, choices).filter((type) => !watch || type !== "watch.matched");
  return facts(
    watch && ["Alerts of ", h("bdi", `“${watch.name}”`)],
    ...(types.length > NAMED_EVENTS ? [count(types.length, "kind of event", "kinds of event")] : types.map(eventName)),
    webhook.min_sources && `from ${count(webhook.min_sources, "source")} on`,
    !webhook.follow_ups && "no follow-ups",
    !webhook.channel && FORMATS[webhook.format],
  );
}

export const standingOf = (webhook) => [
  facts(
    status(webhook),
    webhook.last_success_at ? ["Last success ", timeTag(webhook.last_success_at)] : "No event delivered yet",
    webhook.retrying > 0 && `${count(webhook.retrying, "event")} to try again`,
    webhook.skipped > 0 && `${count(webhook.skipped, "event")} skipped as old news`,
  ),
  webhook.last_error &&
    h(
      isFailing(webhook) ? "p.fault" : "p.hint",
      "Last error ",
      timeTag(webhook.last_error_at),
      `: ${sentence(webhook.last_error)}`,
    ),
];

export function showSecret({ secret, overlap_ends_at: end }) {
  const dialog = openDialog(
    "The webhook's secret",
    h("p.lede", "With it, the receiver can check that a request is from this server. It is shown only this once."),
    copyable(secret),
    Date.parse(end) > Date.now() && h("p.hint", `The old secret also works until ${moment(end)}.`),
    h(
      "div.inline.end",
      button("Done", () => dialog.close(), { class: "primary" }),
    ),
  );
  // A stray tap beside it must not lose the secret.
  dialog.setAttribute("closedby", "closerequest");
}
