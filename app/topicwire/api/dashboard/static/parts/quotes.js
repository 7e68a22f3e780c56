// A story's summary: sentences, each with the outlet that wrote it.

import { externalLink, h } from "../core/dom.js";

export const quote = (text, { source, url }) =>
  h("p.quote", { dir: "auto" }, text, " ", externalLink(url, source || "Unnamed source", { class: "credit" }));

export const quotes = (summary) => summary.map((one) => quote(one.text, one));
