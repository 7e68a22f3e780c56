// Commands that put documents in a stream, ready to copy.

import { hasKey } from "../core/api.js";
import { h } from "../core/dom.js";
import { button } from "./forms.js";
import { panel } from "./layout.js";
import { toast } from "./states.js";

export const server = () => new URL(".", location.href).href.replace(/\/$/, "");

export function postingPanel(stream) {
  const lines = [
    `curl ${server()}/${stream.path}/documents`,
    hasKey() && `-H "Authorization: Bearer $TOPICWIRE_API_KEY"`,
    `-d '{"title": "Ferry runs aground off Skarvik"}'`,
  ];
  return panel(
    "Post an article",
    h("p.hint", "It needs a title or a text. The answer names its topic."),
    command(lines),
  );
}

export function filePanel(stream) {
  const lines = [`topicwire ingest articles.csv --stream ${stream.name}`, `--url ${server()}`];
  const key = hasKey() && " It takes the key from TOPICWIRE_API_KEY.";
  return panel(
    "Send a file",
    h("p.hint", "CSV, JSON, JSON Lines, RSS and Atom are read as they are.", key),
    command(lines),
  );
}

export const command = (lines) => copyable(lines.filter(Boolean).join(" \\\n  "));

export function copyable(text) {
  const code = h("code", text);
  const copy = () => navigator.clipboard.writeText(code.textContent).then(() => toast("Copied."));
  // Browsers offer the clipboard only over https and on localhost.
  return h("div.command", h("pre", code), navigator.clipboard && button("Copy", copy, { class: "quiet" }));
}
