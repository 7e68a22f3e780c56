// Makes or changes a watch, and shows what it would have matched.

import { get } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { count, day, sentence } from "../core/format.js";
import { editForm } from "./edit-form.js";
import { button, field, form, select, submit } from "./forms.js";
import { articleRow } from "./found-article.js";

const UNITS = { topic: "Once for each topic", document: "For every article" };
export const MATCHES = { about: "About it", mention: "Any mention" };
const HELP = 'Words, "a phrase", prefix*, OR, -without, or title:word.';

export const ruleOf = ({ match, every, min_sources }) => [
  MATCHES[match],
  UNITS[every],
  min_sources > 1 && `From ${count(min_sources, "source")} on`,
];

/** `save` gets the fields of a new watch, or those that were changed in a stored one. */
export function watchForm(stream, watch, save) {
  const { name = "", query = "", min_sources = 1, every = "topic", match = "about" } = watch;
  const ownName = name === query.trim() ? "" : name; // Left empty, it follows the query.
  const preview = h("div.preview", { role: "status" });
  let turn = 0;
  const clear = () => (turn++, fill(preview));

  async function showPreview() {
    if (!element.reportValidity()) return;
    const asked = ++turn;
    const content = await previewOf(stream, fieldsOf(element)).catch((error) =>
      h("p.fault", sentence(reworded(error).message)),
    );
    if (asked === turn) fill(preview, content);
  }

  const send = (fields) => save(fields).then(clear, (error) => Promise.reject(reworded(error)));
  const controls = [
    field("Look for", h("input", { name: "query", value: query, required: true, maxlength: 1000 }), HELP),
    h(
      "div.side-by-side",
      field("Name", h("input", { name: "name", value: ownName, maxlength: 200, placeholder: "Optional" })),
      field("Articles", select(MATCHES, match, { name: "match" })),
      field("Alert", select(UNITS, every, { name: "every" })),
      field(
        "Least sources",
        h("input", { name: "min_sources", type: "number", value: min_sources, min: 1, max: 1000, required: true }),
      ),
    ),
    h("div.inline.end", button("Preview", showPreview), submit("Save")),
    preview,
  ];
  const latest = () => get(`${stream.path}/watches/${watch.id}`);
  const element = watch.id
    ? editForm({ stored: watch, read: fieldsOf, latest, save: (changes, saved) => send(changes).then(saved) }, controls)
    : form(() => send(fieldsOf(element)), controls);
  element.addEventListener("input", clear);
  return element;
}

function fieldsOf(element) {
  const { name, query, min_sources, every, match } = Object.fromEntries(new FormData(element));
  const usualName = [...query.trim()].slice(0, 200).join("") || undefined;
  return { name: name.trim() || usualName, query, min_sources: Number(min_sources), every, match };
}

const reworded = (error) => new Error(error.message.replace(/^query:/, "The search"));

async function previewOf(stream, { query, min_sources, every, match }) {
  if (!stream.info) return h("p.hint", "This stream has no articles to try it on yet.");
  const found = await get(`dashboard/streams/${stream.name}/watches/preview`, { query, min_sources, every, match });
  const alerts = `${found.is_complete ? "" : "at least "}${count(found.total, "alert")}`;
  const rows = found.items.map((article) => articleRow(article, stream));
  return [
    h("p.name", `Since ${day(found.since, stream.info.timezone)} it would have raised ${alerts}.`),
    rows.length > 0 && h("ol.rows", { "aria-label": "Preview" }, rows),
  ];
}
