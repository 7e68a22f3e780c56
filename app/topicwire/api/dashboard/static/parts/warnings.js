// What stops the worker or switches off a guarantee, above every page.

import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { repeat } from "../core/pacing.js";
import { patch } from "../core/patch.js";

const EVERY_MILLISECONDS = 5000;

const box = document.querySelector("#warnings");

async function update() {
  const { warnings } = await get("dashboard/warnings");
  const items = warnings.map(({ message }) => h("li", message));
  patch(box, items.length > 0 && h("ul", { "aria-label": "Warnings" }, items));
}

/** Keeps the list current until `signal` aborts. The page itself tells of a server that does not answer. */
export function watchWarnings(signal) {
  update().catch((error) => error.status === undefined && reportError(error));
  repeat(update, EVERY_MILLISECONDS, signal);
}

export const clearWarnings = () => patch(box);
