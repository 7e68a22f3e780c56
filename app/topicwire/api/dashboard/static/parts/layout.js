// The pieces that pages are laid out with.

import { h } from "../core/dom.js";
import { recall } from "../core/routes.js";

export const pageHead = (title, lede, ...tools) =>
  h("div.page-head", h("div", h("h1", { dir: "auto" }, title), lede), tools.some(Boolean) && h("div.tools", tools));

export const panel = (title, ...content) => h("section.panel", { "aria-label": title }, h("h2", title), content);

/** A panel with a control beside its title, whose content reaches its edges. */
export const listPanel = (title, control, ...content) =>
  h("section.panel.flush", { "aria-label": title }, h("div.toolbar", h("h2", title), control), content);

export const columns = (wide, narrow) => h("div.columns", h("div.stack", wide), h("div.stack", narrow));

/** Short facts on a line, with dots between them. */
export const facts = (...items) =>
  h(
    "p.facts",
    items.filter(Boolean).map((item) => h("span", item)),
  );

export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, text);

/** If the reader came from that page, this is a step back, which finds its search, its order and its place again. */
export function backLink(href, text) {
  const from = recall("from");
  if (from?.split("?")[0].replace(/\/$/, "") !== href.split("?")[0]) return h("a.back", { href }, text);
  function onclick(event) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    history.back();
  }
  return h("a.back", { href: from, onclick }, text);
}

const terms = (look, entries) =>
  h(
    `dl.${look}`,
    entries.map(([name, value]) => h("div", h("dt", name), h("dd", value))),
  );

/** Named values: a few in large type, or several in small. */
export const figures = (...entries) => terms("figures", entries);
export const pairs = (...entries) => terms("pairs", entries);
