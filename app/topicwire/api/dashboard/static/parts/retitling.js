// An editor's title for a topic or a storyline.

import { send } from "../core/api.js";
import { h } from "../core/dom.js";
import { ask, button, field } from "./forms.js";

const LEDE = "It takes the place of the headline from the articles. Leave it empty to have that back.";

/** `path` is that of the topic or the storyline, and `title()` gives the one that it has now. */
export function retitleButton(path, title, onRetitled) {
  const input = () => field("Title", h("input", { name: "title", value: title(), maxlength: 200, dir: "auto" }));
  const save = (values) => send("POST", `${path}/retitle`, { title: values.title.trim() || null }).then(onRetitled);
  return button("Retitle…", () => ask("Give it a title", LEDE, input(), "Save", save));
}
