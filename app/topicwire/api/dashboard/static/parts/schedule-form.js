// A schedule's settings, for adding one or changing it.

import { h } from "../core/dom.js";
import { zoneName } from "../core/format.js";
import { editForm } from "./edit-form.js";
import { checkbox, field, fieldError, form, select, submit } from "./forms.js";
import { MATCHES } from "./watch-form.js";

export const DAYS = { mon: "Mon", tue: "Tue", wed: "Wed", thu: "Thu", fri: "Fri", sat: "Sat", sun: "Sun" };
export const NEW_SCHEDULE = { at: "07:30", days: Object.keys(DAYS), watch: [], limit: 10 };

export const newScheduleForm = (blank, choices, add) =>
  form((_, element) => add(checked(fieldsOf(element))), controls(blank, choices, "Add schedule"));

/** `latest` is that of an `editForm`, and `save` gets the fields that were changed. */
export function scheduleForm(stored, choices, latest, save) {
  const saveChanges = (changes, saved) => checked(fieldsOf(element)) && save(changes).then(saved);
  const element = editForm({ stored, read: fieldsOf, latest, save: saveChanges }, controls(stored, choices, "Save"));
  return element;
}

function fieldsOf(element) {
  const data = new FormData(element);
  const { channel, at, title, q, match, limit } = Object.fromEntries(data);
  const optional = { title: title.trim() || null, q: q.trim() || null, match: match || null };
  return { channel, at, days: data.getAll("days"), watch: data.getAll("watch"), limit: Number(limit), ...optional };
}

function checked(fields) {
  if (!fields.days.length) throw fieldError("days", "choose at least one day");
  if (fields.q && fields.watch.length) throw fieldError("q", "give words or choose watches, but not both");
  return fields;
}

function controls(schedule, { channels, watches }, verb) {
  const gone = schedule.channel && { [schedule.channel]: `${schedule.channel} (no longer set up)` };
  const listed = Object.fromEntries(channels.map(({ name, service }) => [name, `${name} (${service})`]));
  const names = Object.fromEntries([
    ...schedule.watch.map((id) => [id, "A deleted watch"]),
    ...watches.map(({ id, name }) => [id, name]),
  ]);
  const boxes = (name, legend, choices) =>
    h(
      "fieldset.field",
      { name },
      h("legend", legend),
      h(
        "div.ticks",
        Object.entries(choices).map(([value, text]) =>
          checkbox(h("bdi", text), { name, value, checked: schedule[name].includes(value) }),
        ),
      ),
    );
  const input = (name, attributes) => h("input", { name, value: schedule[name], ...attributes });
  return [
    h(
      "div.side-by-side",
      field("Send to", select({ ...gone, ...listed }, schedule.channel, { name: "channel" })),
      field("At", input("at", { type: "time", required: true }), `${zoneName()} time`),
      field("Most stories", input("limit", { type: "number", min: 1, max: 100, required: true })),
    ),
    boxes("days", "On", DAYS),
    Object.keys(names).length > 0 && boxes("watch", "Only the stories of these watches", names),
    h(
      "div.side-by-side",
      field("Only stories about", input("q", { maxlength: 1000, placeholder: "Optional" })),
      field("Articles", select({ "": "As usual", ...MATCHES }, schedule.match ?? "", { name: "match" })),
      field("Title", input("title", { maxlength: 200, placeholder: "Optional" })),
    ),
    h("div.inline.end", submit(verb)),
  ];
}
