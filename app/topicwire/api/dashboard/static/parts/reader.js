// An article in full, over the page that names it.

import { get } from "../core/api.js";
import { externalLink, h, webAddress } from "../core/dom.js";
import { moment, timeTag } from "../core/format.js";
import { actionButton, openDialog } from "./forms.js";
import { facts } from "./layout.js";

export const titleOf = (article) => article.title || "Untitled";

export function sourceOf({ source, url }) {
  const name = source || webAddress(url)?.hostname.replace(/^www\./, "");
  return name && h("bdi.source", name);
}

export function readButton(stream, id) {
  return actionButton("Read", () => openArticle(stream, id), { class: "read", "aria-haspopup": "dialog" });
}

async function openArticle(stream, id) {
  const article = await get(`dashboard/streams/${stream.name}/article`, { id });
  const original = webAddress(article.url) && externalLink(article.url, "Original");
  const paragraphs = article.paragraphs.map((text) => h("p", { dir: "auto" }, text));
  openDialog(
    titleOf(article),
    facts(sourceOf(article), timeTag(article.time, moment), original),
    h("div.prose", { tabindex: 0, autofocus: true }, paragraphs.length ? paragraphs : h("p.hint", "It has no text.")),
  ).classList.add("reader");
}
