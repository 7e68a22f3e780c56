// What the pages of settings have in common.

import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { link } from "../core/routes.js";
import { pageHead } from "./layout.js";

const SECTIONS = { settings: "Stream", schedules: "Schedules", webhooks: "Webhooks" };

/** The stream's settings as a JSON schema, those that become fixed, and the types of events. */
export const readChoices = () => get("dashboard/choices");

export function settingsPage({ stream, route }, title, lede, ...panels) {
  const tab = ([key, name]) =>
    h("a", { href: link(stream.name, key), "aria-current": key === route.section && "page" }, name);
  const tabs = h("div.subsections", { role: "group", "aria-label": "Settings" }, Object.entries(SECTIONS).map(tab));
  return h("div.narrow", tabs, pageHead(title, h("p.lede", lede)), h("div.stack", panels));
}
