// A stream's settings, and its deletion.

import { send } from "../core/api.js";
import { h } from "../core/dom.js";
import { count } from "../core/format.js";
import { go } from "../core/routes.js";
import { setTitle } from "../core/title.js";
import { ask, button, confirm, field, form, submit } from "../parts/forms.js";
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

  async function submitted() {
    // Only what was changed is sent, so as not to undo what someone else has changed meanwhile.
    const values = [...fields].map(([name, { read }]) => [name, read()]);
    const changes = Object.fromEntries(
      values.filter(([name, to]) => JSON.stringify(to) !== JSON.stringify(shown[name])),
    );
    const { retention_days: days, window_days } = { ...shown, ...changes };
    if (days && days < window_days) throw new Error("Articles must be kept at least until their topic is archived.");
    const erases = stream.info?.document_count && days && days < (shown.retention_days ?? Infinity);
    if (!erases) return save(changes);
    const warning = `Articles that arrived over ${count(days, "day")} ago will be erased for good.`;
    confirm("Erase older articles?", warning, "Save and erase", () => save(changes));
  }

  async function save(changes) {
    await send("PUT", stream.path, changes);
    toast("The settings are saved.");
    await reload();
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
  return form(submitted, groups.map(group), writes && h("div.inline.end", submit("Save settings")));
}

function deletionPanel(stream) {
  const name = () => h("input", { name: "name", required: true, autocomplete: "off", autocapitalize: "none" });
  const begin = () =>
    ask(`Delete “${stream.name}”?`, "This cannot be undone.", field("Type its name", name()), "Delete for good", erase);
  async function erase({ name }) {
    if (name.trim() !== stream.name) throw new Error("That is not this stream's name.");
    await send("DELETE", stream.path);
    toast(`The stream “${stream.name}” is deleted.`);
    go("#/");
  }
  const what = h("p.hint", "Erases it, with all its articles, topics, analyses, watches, feeds and webhooks.");
  return panel("Delete the stream", h("div.inline", what, button("Delete…", begin)));
}
