// An article in full, over the page that names it. The address says which, as `read`, so Back closes it.

import { get } from "../core/api.js";
import { externalLink, h, webAddress } from "../core/dom.js";
import { moment, sentence, timeTag } from "../core/format.js";
import { currentRoute, go, here, isSamePage, recall, setOptions } from "../core/routes.js";
import { button, openDialog } from "./forms.js";
import { facts } from "./layout.js";

let reading = new AbortController();

export const titleOf = (article) => article.title || "Untitled";

export function sourceOf({ source, url }) {
  const name = source || webAddress(url)?.hostname.replace(/^www\./, "");
  return name && h("bdi.source", name);
}

export const readButton = (id) =>
  button("Read", () => go(here({ read: id })), { class: "read", "aria-haspopup": "dialog" });

/** To the publisher's page, or to the reader if the article has none. */
export function articleLink({ id, url }, text, attributes) {
  if (webAddress(url) || !id) return externalLink(url, text, attributes);
  return h("a", { href: here({ read: id }), dir: "auto", ...attributes }, text);
}

/** Opens the article that the address names, in place of any other, until the page's signal. */
export async function followReader(stream, pageSignal) {
  reading.abort();
  reading = new AbortController();
  const [id, signal] = [currentRoute().options.read, AbortSignal.any([pageSignal, reading.signal])];
  if (!id || !stream) return;
  const dialog = await get(`dashboard/streams/${stream.name}/article`, { id }, signal).then(openArticle, (error) =>
    openDialog("The article cannot be shown", h("p", sentence(error.message))),
  );
  signal.addEventListener("abort", () => dialog.close());
  dialog.addEventListener("close", leaveAddress, { signal });
}

function leaveAddress() {
  if (isSamePage(recall("from") ?? "", location.hash)) history.back();
  else setOptions({ read: null }, { replace: true });
}

function openArticle(article) {
  const original = webAddress(article.url) && externalLink(article.url, "Original");
  const paragraphs = article.paragraphs.map((text) => h("p", { dir: "auto" }, text));
  const dialog = openDialog(
    titleOf(article),
    facts(sourceOf(article), timeTag(article.time, moment), original),
    h("div.prose", { tabindex: 0, autofocus: true }, paragraphs.length ? paragraphs : h("p.hint", "It has no text.")),
  );
  dialog.classList.add("reader");
  dialog.scrollTop = 0;
  return dialog;
}
