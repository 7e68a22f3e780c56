// The bar above every page: the stream, the sections, the connection, the key and the colours.

import { hasKey } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { patch } from "../core/patch.js";
import { link } from "../core/routes.js";
import { button } from "./forms.js";
import { badge } from "./layout.js";
import { chooseStream } from "./stream-switcher.js";
import { schemeButton } from "./colour-scheme.js";

const SECTIONS = {
  front: "Front page",
  topics: "Topics",
  briefing: "Briefing",
  search: "Search",
  watches: "Watches",
  bursts: "Bursts",
  analyses: "Analyses",
  feeds: "Feeds",
  settings: "Settings",
};
const CONNECTIONS = { connecting: "Connecting", live: "Live", away: "Reconnecting", deleted: "Deleted" };
const NOTICES = {
  away: "The server is not answering. This page will catch up when it is back.",
  deleted: "This stream has been deleted. A new article or feed would start it afresh.",
};
// Sections that are reached through another's tab.
const PARENTS = { storylines: "front", schedules: "settings", webhooks: "settings" };

const masthead = document.querySelector("#masthead");
const outage = document.querySelector("#outage");

export function showMasthead({ stream, route, writes, signal, signOut }) {
  const logo = h("img", { src: "dashboard/static/icon.svg", alt: "", width: 26, height: 26 });
  const home = { href: stream ? link(stream.name) : "#/", "aria-label": "topicwire" };
  const tools = h(
    "div.masthead-tools",
    stream && connection(stream, signal),
    writes === false && badge("Read-only"),
    signOut && hasKey() && button("Sign out", () => signOut(), { class: "quiet" }),
    schemeButton(),
  );
  if (!stream) fill(outage);
  fill(masthead, h("a.brand", home, logo, h("span", "topicwire")), stream && [switcher(stream), tabs(route)], tools);
}

function switcher({ name }) {
  const attributes = { class: "switcher", "aria-label": `Stream: ${name}`, "aria-haspopup": "dialog" };
  return button(h("span", name), () => chooseStream(name), attributes);
}

function tabs({ stream, section: shown }) {
  const section = PARENTS[shown] ?? shown;
  const tab = ([key, name]) =>
    h("a", { href: link(stream, key === "front" ? null : key), "aria-current": key === section && "page" }, name);
  return h("nav", { "aria-label": "Sections" }, Object.entries(SECTIONS).map(tab));
}

function connection(stream, signal) {
  const box = h("span");
  const draw = () => {
    patch(box, h(`span.connection.${stream.connection}`, h("span", CONNECTIONS[stream.connection])));
    patch(outage, stream.connection in NOTICES && h("p", NOTICES[stream.connection]));
  };
  stream.addEventListener("connection", draw, { signal });
  draw();
  return box;
}
