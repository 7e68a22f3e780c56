// A control for each of a stream's settings, made from the server's schema, so that none is ever missing.

import { h } from "../core/dom.js";
import { button, checkbox, field, fieldError, select } from "./forms.js";

// Each setting's name and hint. One that is not listed here keeps the API's words.
const WORDS = {
  confirm_sources: ["Sources to confirm a topic", "With this many, a topic is announced as confirmed."],
  window_days: ["Days until a topic is archived", "Counted from its last article. Older articles cannot be moved."],
  revive_days: ["Days in which it can come back", "An archived topic can take new articles, or be merged, this long."],
  recluster: ["Tidy topics every night", "Merges and splits them where the day's news calls for it."],
  timezone: ["Time zone", "Where days begin, such as Europe/Oslo. These pages show its time."],
  language: ["Language", "Of articles that name none: a code such as de, or auto."],
  source_aliases: ["Names that count as one source", "Such as BBC News and bbc.co.uk."],
  retention_days: ["Days to keep articles", "Older ones are erased. Empty keeps them for ever."],
  event_retention_days: ["Days to keep events", "A webhook can catch up on this much."],
  model: ["Model", "It puts articles in topics."],
  fallback: ["Fallback", "It decides when the model has too little to go on."],
  encoder: ["Match by meaning", "An encoder helps across languages. With “given”, each article brings its own vector."],
  threshold: ["Threshold", "From 0 to 1. Higher gives fewer, larger topics. Empty is the model's own."],
};

/** Gives the `element`, and `read()`, which returns the value as the API takes it. */
export function settingField(name, schema, value, isFixed) {
  const [title, meaning] = WORDS[name] ?? [schema.title, schema.description.replaceAll("`", "")];
  const hint = isFixed ? `${meaning} It is fixed now that there are articles.` : meaning;
  const { type, enum: values, minimum: min, maximum: max } = schema.anyOf?.[0] ?? schema;
  if (type === "object") return pairsField(name, title, hint, value);
  const attributes = { name, disabled: isFixed };
  if (type === "boolean") {
    const element = h("div.field", checkbox(title, { ...attributes, checked: value }), h("p.hint", hint));
    return { element, read: () => element.querySelector("input").checked };
  }
  const isNumber = type !== "string";
  const kind = isNumber
    ? { type: "number", min, max, step: type === "integer" ? 1 : "any" }
    : { autocapitalize: "none" };
  const control = values
    ? select(Object.fromEntries([...values, value].map((one) => [one, one])), value, attributes)
    : h("input", { ...attributes, ...kind, value, required: !schema.anyOf });
  const read = () => (control.value === "" ? null : isNumber ? Number(control.value) : control.value.trim());
  return { element: field(title, control, hint), read };
}

function pairsField(setting, title, hint, pairs) {
  const row = ([name, other] = []) =>
    h(
      "div.inline.pair",
      h("input", { "aria-label": "Name", placeholder: "Name", value: name, maxlength: 100 }),
      h("input", { "aria-label": "Counts as", placeholder: "Counts as", value: other, maxlength: 100 }),
    );
  const rows = h("div.field", [...Object.entries(pairs), []].map(row));
  const more = button("Add a pair", () => rows.appendChild(row()).firstChild.focus(), { class: "quiet more" });

  function read() {
    const typed = [...rows.children].map((pair) => [...pair.children].map((input) => input.value.trim()));
    const given = typed.filter((pair) => pair.some(Boolean));
    if (given.some((pair) => pair.includes(""))) throw fieldError(setting, "Give both names of a pair, or empty both.");
    const twice = given.find(([name], place) => given.findIndex(([other]) => other === name) < place);
    if (twice) throw fieldError(setting, `“${twice[0]}” begins two pairs. Turn one of them round.`);
    return Object.fromEntries(given);
  }
  const element = h("fieldset.field.whole", { name: setting }, h("legend", title), h("p.hint", hint), rows, more);
  return { element, read };
}
