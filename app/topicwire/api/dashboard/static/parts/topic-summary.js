// What a topic's page says before its articles: the story in brief, and who reported it.

import { externalLink, h } from "../core/dom.js";
import { number } from "../core/format.js";
import { pairs, panel } from "./layout.js";
import { quotes } from "./quotes.js";
import { wordChips } from "./words.js";

const SHOWN_SOURCES = 8;
const SHOWN_NAMES = 10;

export const summaryPanel = ({ summary }) => summary.length > 0 && panel("In brief", quotes(summary));

export function sourcesPanel({ sources, first_document: first }) {
  if (!sources.length) return null;
  const rest = sources.length - SHOWN_SOURCES;
  return panel(
    "Who reported it",
    Boolean(first?.source) && h("p", "First in ", externalLink(first.url, first.source)),
    pairs(...sources.slice(0, SHOWN_SOURCES).map(({ source, count }) => [h("bdi", source), number(count)])),
    rest > 0 && h("p.hint", "And others."),
  );
}

export const namesPanel = ({ names }, stream) =>
  names.length > 0 && panel("Who and where", wordChips(names.slice(0, SHOWN_NAMES).map(({ name }) => name), stream));
