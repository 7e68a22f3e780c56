// A webhook's settings, for adding one or changing it.

import { h } from "../core/dom.js";
import { count } from "../core/format.js";
import { editForm } from "./edit-form.js";
import { checkbox, field, fieldError, form, select, submit } from "./forms.js";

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
  follow_ups: true,
};
// With other values of these, "the usual events" are others.
const DECIDE_TYPES = ["watch_id", "format", "min_sources"];

export const eventName = (type) => EVENTS[type] ?? type;

/** The events that it gets, whether it names them or takes the usual ones. */
export function typesOf({ types, watch_id, format, min_sources }, { usualTypes }) {
  if (types.length) return types;
  return watch_id ? ["watch.matched"] : format === "event" && !min_sources ? usualTypes : NEWS_TYPES;
}

/** `add` gets the fields as the API takes them, and the form. */
export function newWebhookForm(blank, choices, add) {
  return form((_, element) => add(checked(fieldsOf(element)), element), controls(blank, choices, "Add webhook"));
}

/** `latest` and `save` are those of an `editForm`. */
export function webhookForm(stored, choices, latest, save) {
  function saveChanges(changes, saved) {
    const { types } = checked(fieldsOf(element));
    const pinsTypes = !stored.types.length && DECIDE_TYPES.some((name) => name in changes);
    return save(pinsTypes ? { types, ...changes } : changes, saved);
  }
  const element = editForm({ stored, read: fieldsOf, latest, save: saveChanges }, controls(stored, choices, "Save"));
  return element;
}

function fieldsOf(element) {
  const data = new FormData(element);
  const { url = "", channel, format = "text", watch_id, max_age_seconds, min_sources } = Object.fromEntries(data);
  return {
    url,
    channel: channel || null,
    format,
    types: data.getAll("types"),
    watch_id: watch_id || null,
    max_age_seconds: Number(max_age_seconds) || null,
    min_sources: Number(min_sources) || null,
    follow_ups: data.has("follow_ups"),
  };
}

function checked(fields) {
  const { types, min_sources } = fields;
  if (!types.length) throw fieldError("types", "choose at least one event");
  if (min_sources && !(types.includes("topic.confirmed") && types.every((type) => NEWS_TYPES.includes(type)))) {
    throw fieldError("min_sources", "it needs “A topic is confirmed”, and at most “A watch matches” beside it");
  }
  return fields;
}

function controls(webhook, choices, verb) {
  const chosen = typesOf(webhook, choices);
  const known = Object.keys(EVENTS).filter((type) => choices.types.includes(type));
  const boxes = [...new Set([...known, ...choices.types])].map((type) =>
    checkbox(eventName(type), { name: "types", value: type, checked: chosen.includes(type) }),
  );
  function onWatch({ target }) {
    if (target.value) for (const { firstChild: box } of boxes) box.checked = box.value === "watch.matched";
  }
  const age = String(webhook.max_age_seconds ?? "");
  const ages = { ...AGES, [age]: AGES[age] ?? `Skip if over ${count(Number(age), "second")} old` };
  const gone = webhook.watch_id && { [webhook.watch_id]: "A deleted watch" };
  const names = { "": "Any watch", ...gone, ...Object.fromEntries(choices.watches.map(({ id, name }) => [id, name])) };
  const least = { name: "min_sources", type: "number", min: 1, max: 1000, value: webhook.min_sources };
  return [
    destination(webhook, choices),
    h(
      "div.fields",
      field("Old news", select(ages, age, { name: "max_age_seconds" })),
      Object.keys(names).length > 1 &&
        field("Watch", select(names, webhook.watch_id ?? "", { name: "watch_id", onchange: onWatch })),
      field("Sources to confirm a topic", h("input", { ...least, placeholder: "As the stream does" })),
    ),
    h("fieldset.field", { name: "types" }, h("legend", "Send when"), h("div.checkboxes", boxes)),
    checkbox("Also tell of follow-ups in a storyline", { name: "follow_ups", checked: webhook.follow_ups }),
    h("div.inline.end", submit(verb)),
  ];
}

/** One of the operator's channels, or an address and its format. */
function destination(webhook, { channels }) {
  const address = { name: "url", type: "url", required: true, placeholder: "https://example.com/hook" };
  const format = select(FORMATS, webhook.format, { name: "format", onchange });
  const url = h("input", { ...address, value: webhook.url });
  const own = h("fieldset.fields", field("Address", url), field("Send as", format));
  const gone = webhook.channel && { [webhook.channel]: `${webhook.channel} (no longer set up)` };
  const listed = Object.fromEntries(channels.map(({ name, service }) => [name, `${name} (${service})`]));
  const names = { "": "An address", ...gone, ...listed };
  const channel = select(names, webhook.channel ?? "", { name: "channel", onchange });
  const showOwn = () => (own.hidden = own.disabled = Boolean(channel.value));

  function onchange({ target }) {
    showOwn();
    const age = target.form.elements.max_age_seconds;
    if (!webhook.id && (channel.value || format.value !== "event") && !age.value) age.value = CHAT_AGE;
  }
  showOwn();
  return [Object.keys(names).length > 1 && field("Send to", channel), own];
}
