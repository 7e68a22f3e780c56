// A webhook's settings, for adding one or changing it.

import { h } from "../core/dom.js";
import { count } from "../core/format.js";
import { checkbox, field, form, select, submit } from "./forms.js";

export const FORMATS = { event: "JSON, for a program", text: "A message for Slack", discord: "A message for Discord" };
const EVENTS = {
  "topic.created": "A topic begins",
  "topic.confirmed": "A topic is confirmed",
  "watch.matched": "A watch matches",
  "topic.merged": "Topics merge",
  "topic.split": "A topic splits",
  "topic.archived": "A topic is archived",
  "topic.reactivated": "A topic comes back",
  "storyline.changed": "Topics come to a storyline",
  "document.added": "An article joins a topic",
  "document.updated": "An article is updated",
  "documents.moved": "Articles move",
  "recluster.finished": "Nightly tidying ends",
  "analysis.finished": "An analysis ends",
  "tune.finished": "A tuning ends",
  "webhook.ping": "Test",
};
const NEWS_TYPES = ["topic.confirmed", "watch.matched"];
export const CHAT_AGE = 21600;
const AGES = {
  "": "Send it all",
  3600: "Skip if over an hour old",
  [CHAT_AGE]: "Skip if over six hours old",
  86400: "Skip if over a day old",
  604800: "Skip if over a week old",
};
export const NEW_WEBHOOK = {
  url: "",
  types: ["topic.confirmed"],
  watch_id: null,
  format: "event",
  max_age_seconds: null,
};

export const eventName = (type) => EVENTS[type] ?? type;

/** `save` gets the fields as the API takes them. */
export function webhookForm(webhook, { types, usualTypes, watches }, verb, save) {
  const usual = webhook.format === "event" && !webhook.min_sources ? usualTypes : NEWS_TYPES;
  const checked = webhook.types.length ? webhook.types : webhook.watch_id ? ["watch.matched"] : usual;
  const known = Object.keys(EVENTS).filter((type) => types.includes(type));
  const boxes = [...new Set([...known, ...types])].map((type) =>
    checkbox(eventName(type), { name: "types", value: type, checked: checked.includes(type) }),
  );
  const box = (type) => boxes.map((label) => label.firstChild).find((input) => input.value === type);

  function submitted({ url, format = webhook.format, age, watch }, element) {
    const chosen = new FormData(element).getAll("types");
    if (!chosen.length) throw new Error("Choose at least one event.");
    // A saved webhook's watch is sent only if it has changed, since it may have been deleted.
    const moved = watch !== undefined && watch !== ((webhook.id && webhook.watch_id) || "") && { watch_id: watch || null };
    // Left as they were, the usual events stay "the usual ones", and so take in kinds that come later.
    const isSame = !moved && format === webhook.format && String(chosen.toSorted()) === String(checked.toSorted());
    return save(
      { url, format, types: isSame ? webhook.types : chosen, max_age_seconds: Number(age) || null, ...moved },
      element,
    );
  }

  function onWatch({ target }) {
    if (target.value) for (const type of types) box(type).checked = type === "watch.matched";
  }

  function onFormat({ target }) {
    const { age } = target.form.elements;
    if (!webhook.id && target.value !== "event" && !age.value) age.value = CHAT_AGE;
  }

  const age = String(webhook.max_age_seconds ?? "");
  const ages = { ...AGES, [age]: AGES[age] ?? `Skip if over ${count(Number(age), "second")} old` };
  const gone = webhook.watch_id && { [webhook.watch_id]: "A deleted watch" };
  const names = { "": "Any watch", ...gone, ...Object.fromEntries(watches.map(({ id, name }) => [id, name])) };
  const address = {
    name: "url",
    type: "url",
    required: true,
    placeholder: "https://example.com/hook",
    value: webhook.url,
  };
  return form(
    submitted,
    !webhook.channel && field("Address", h("input", address)),
    h(
      "div.fields",
      !webhook.channel && field("Send as", select(FORMATS, webhook.format, { name: "format", onchange: onFormat })),
      field("Old news", select(ages, age, { name: "age" })),
      Object.keys(names).length > 1 &&
        field("Watch", select(names, webhook.watch_id ?? "", { name: "watch", onchange: onWatch })),
    ),
    h("fieldset.field", h("legend", "Send when"), h("div.checkboxes", boxes)),
    h("div.inline.end", submit(verb)),
  );
}
