// Where a stream's events are sent.

import { send } from "../core/api.js";
import { h } from "../core/dom.js";
import { repeat } from "../core/pacing.js";
import { link } from "../core/routes.js";
import { setTitle } from "../core/title.js";
import { panel } from "../parts/layout.js";
import { PagedList } from "../parts/paged-list.js";
import { settingsPage } from "../parts/settings-frame.js";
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
import { CHAT_AGE, NEW_WEBHOOK, newWebhookForm } from "../parts/webhook-form.js";

// A stream can have no more, so all are shown.
const MOST_WEBHOOKS = 100;

export async function webhooks(context) {
  const { stream, route, writes, signal } = context;
  const choices = await webhookChoices(stream);
  const list = new PagedList({
    name: "Webhooks",
    size: MOST_WEBHOOKS,
    async fetch(query) {
      const page = await stream.list("webhooks", query);
      await catchUpWatches(choices, page.items, stream);
      return page;
    },
    draw: (items) => items.map((webhook) => row(webhook, stream, choices)),
    empty: () => empty("No webhooks", "Add one to hear of this stream's news in a chat, or in a program of your own."),
  });

  async function add(fields, element) {
    const added = await send("POST", `${stream.path}/webhooks`, fields, { lasting: true });
    if (added.channel) toast("The webhook is added.");
    else showSecret(added);
    if (element.elements.url.value === fields.url) element.elements.url.value = "";
    await stream.read();
    await list.refresh();
  }

  await list.refresh();
  setTitle("Webhooks", stream.name);
  repeat(() => list.refresh(), DELIVERY_MILLISECONDS, signal);
  const { watch } = route.options;
  const alerts = watch && { watch_id: watch, types: [], format: "text", max_age_seconds: CHAT_AGE };
  const blank = { ...NEW_WEBHOOK, ...alerts };
  const adding = writes
    ? panel("Add a webhook", newWebhookForm(blank, choices, add))
    : readOnlyNote("add a webhook");
  const lede = [
    "Addresses that are told what happens in this stream.",
    !writes && " A read key sees only each one's host.",
  ];
  return settingsPage(context, "Webhooks", lede, h("div.panel.flush", list.element), adding);
}

const row = (webhook, stream, choices) =>
  h(
    "li.row.wrapping",
    { "data-key": webhook.id },
    h(
      "div.row-text",
      h("a.name.cover", { href: link(stream.name, `webhooks/${webhook.id}`), "data-stop": true }, addressOf(webhook)),
      purposeOf(webhook, choices),
      standingOf(webhook),
    ),
  );
