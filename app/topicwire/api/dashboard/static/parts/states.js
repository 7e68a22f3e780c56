// What a page shows in place of data, and passing messages.

import { fill, h } from "../core/dom.js";
import { sentence } from "../core/format.js";
import { link } from "../core/routes.js";
import { setTitle } from "../core/title.js";

const TOAST_MILLISECONDS = 6000;
let toastTimer;

export const loading = () => h("div.loading", { role: "status", "aria-label": "Loading" }, h("i"), h("i"), h("i"));

export const empty = (title, ...rest) => h("div.empty", h("p.empty-title", title), rest.length > 0 && h("p", rest));

export function failure(error, retry) {
  if (error.status === undefined) reportError(error);
  return h(
    "div.empty",
    { role: "alert" },
    h("p.empty-title", "This could not be loaded"),
    h("p", sentence(error.message)),
    h("button", { type: "button", onclick: retry }, "Try again"),
  );
}

export function notFound(cause, stream) {
  setTitle("Not found");
  const home = h("a.button", { href: stream ? link(stream) : "#/" }, "Go to the front page");
  return h("div.empty", h("h1", "Not found"), h("p", sentence(cause)), home);
}

export const readOnlyNote = (action) => h("p.note", `Your key may only read. It takes a write key to ${action}.`);

export function toast(...content) {
  const box = fill(document.querySelector("#toast"), h("p", content));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(box), TOAST_MILLISECONDS);
}
