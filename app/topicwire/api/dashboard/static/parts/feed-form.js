// Subscribes a stream to feeds. What is typed is never lost: to an answer that comes late, or to a change of page.

import { request } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { sentence } from "../core/format.js";
import { field, form, submit } from "./forms.js";
import { panel } from "./layout.js";
import { readOnlyNote, toast } from "./states.js";

const ADDED = "The feed is added, and will be read in a moment.";
const KNOWN = "This feed is already listed. It will be read again in a moment.";

/** It suggests the folders that the page's list of feeds has. */
export const folderField = (value) =>
  field("Folder", h("input", { name: "folder", value, maxlength: 200, list: "folders", placeholder: "Optional" }));

export function feedPanel({ stream, writes }, onAdded) {
  if (!writes) return readOnlyNote("add articles or feeds");
  const address = h("input", { name: "url", type: "url", required: true, placeholder: "https://example.com/rss" });
  const outcomes = h("div.outcomes", { role: "status" });

  // It does not wait for the answer, so the next address can be typed and sent at once.
  function begin({ url, folder }) {
    address.value = "";
    for (const fault of outcomes.querySelectorAll(".fault")) if (fault.dataset.url === url) fault.remove();
    const line = outcomes.appendChild(h("p.hint", { "data-url": url }, `Adding ${url}…`));
    add({ url, folder: folder.trim() || undefined }).then(
      () => line.remove(),
      (error) => (fill(line, `${url} was not added. ${sentence(error.message)}`).className = "fault"),
    );
  }

  async function add(fields) {
    const answer = await request(`${stream.path}/feeds`, { method: "POST", body: JSON.stringify(fields) });
    toast(answer.status === 201 ? ADDED : KNOWN);
    // The feed is stored. If the list cannot be read now, its next refresh will do.
    await Promise.all([answer.json(), stream.read()])
      .then(([feed]) => onAdded(feed))
      .catch(() => {});
  }

  const box = panel(
    "Add a feed",
    h("p.hint", "RSS, Atom or JSON Feed. It is read now, and every few minutes from then on."),
    form(begin, h("div.inline", field("Feed address", address), folderField(), submit("Add")), outcomes),
  );
  box.classList.add("feed-form");
  return box;
}

/** The panel on the page that is about to be replaced, if the reader has not finished with it. */
export function feedPanelInUse() {
  const box = document.querySelector("main .feed-form");
  if (!box) return null;
  const address = box.querySelector("input");
  address.autofocus = address === document.activeElement;
  return address.value || address.autofocus || box.querySelector(".outcomes p") ? box : null;
}
