// A stream's settings, and its deletion.

import { get, send } from "../core/api.js";
import { h } from "../core/dom.js";
import { count } from "../core/format.js";
import { redirect } from "../core/routes.js";
import { setTitle } from "../core/title.js";
import { editForm } from "../parts/edit-form.js";
import { ask, button, confirm, field, fieldError, submit } from "../parts/forms.js";
import { panel } from "../parts/layout.js";
import { settingField } from "../parts/setting-fields.js";
import { readChoices, settingsPage } from "../parts/settings-frame.js";
import { readOnlyNote, toast } from "../parts/states.js";

// All other settings come last, under "Detection".
const GROUPS = {
  Topics: ["confirm_sources", "window_days", "revive_days", "recluster"],
  Articles: ["timezone", "language", "source_aliases"],
  Keeping: ["retention_days", "event_retention_days"],
};

export async function settings(context) {
  const { stream, writes } = context;
  const editor = settingsForm(await readChoices(), context);
  setTitle("Settings", stream.name);
  const lede = stream.info ? "The defaults need no tuning." : "This stream does not exist yet. Saving starts it.";
  const last = writes ? stream.info && deletionPanel(stream) : null;
  return settingsPage(context, "Stream settings", lede, !writes && readOnlyNote("change settings"), editor, last);
}

function settingsForm({ settings: schemas, fixed }, { stream, writes, reload }) {
  const names = Object.keys(schemas);
  const shown = Object.fromEntries(
    names.map((name) => [name, stream.info ? stream.info[name] : schemas[name].default]),
  );
  const isFixed = (name) => fixed.includes(name) && stream.info?.document_count > 0;
  const fields = new Map(names.map((name) => [name, settingField(name, schemas[name], shown[name], isFixed(name))]));

  const read = () => Object.fromEntries([...fields].map(([name, field]) => [name, field.read()]));
  const latest = () => get(stream.path).catch((error) => (error.status === 404 ? null : Promise.reject(error)));

  async function save(changes, saved) {
    const { retention_days: days, window_days } = { ...shown, ...changes };
    if (days && days < window_days) {
      throw fieldError("retention_days", "articles must be kept at least until their topic is archived");
    }
    async function store() {
      await send("PUT", stream.path, changes);
      saved();
      toast("The settings are saved.");
      await reload();
    }
    const erases = stream.info?.document_count && days && days < (shown.retention_days ?? Infinity);
    if (!erases) return store();
    const warning = `Articles that arrived over ${count(days, "day")} ago will be erased for good.`;
    confirm("Erase older articles?", warning, "Save and erase", store);
  }

  const grouped = Object.values(GROUPS).flat();
  const groups = Object.entries({ ...GROUPS, Detection: names.filter((name) => !grouped.includes(name)) });
  const group = ([title, members]) =>
    panel(
      title,
      h(
        "fieldset.fields",
        { disabled: !writes },
        members.map((name) => fields.get(name).element),
      ),
    );
  const saving = writes && h("div.inline.end", submit("Save settings"));
  return editForm({ stored: shown, read, latest, save }, groups.map(group), saving);
}

function deletionPanel(stream) {
  const name = () => h("input", { name: "name", required: true, autocomplete: "off", autocapitalize: "none" });
  const begin = () =>
    ask(`Delete “${stream.name}”?`, "This cannot be undone.", field("Type its name", name()), "Delete for good", erase);
  async function erase({ name }) {
    if (name.trim() !== stream.name) throw new Error("That is not this stream's name.");
    await send("DELETE", stream.path);
    toast(`The stream “${stream.name}” is deleted.`);
    redirect("#/");
  }
  const what = h("p.hint", "Erases it, with all its articles, topics, analyses, watches, feeds and webhooks.");
  return panel("Delete the stream", h("div.inline", what, button("Delete…", begin)));
}
