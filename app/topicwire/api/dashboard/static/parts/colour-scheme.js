// Light or dark: the system's choice, until the reader makes another.

import { svg } from "../core/dom.js";
import { preference } from "../core/preferences.js";
import { button } from "./forms.js";

const chosen = preference("scheme");
const systemScheme = () => (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
const apply = () => (document.documentElement.style.colorScheme = chosen.get() ?? "");

function toggle() {
  const next = (chosen.get() ?? systemScheme()) === "dark" ? "light" : "dark";
  chosen.set(next === systemScheme() ? null : next);
  apply();
}

export function schemeButton() {
  const icon = svg(
    "svg",
    { viewBox: "0 0 20 20", width: 18, height: 18, "aria-hidden": "true" },
    svg("circle", { cx: 10, cy: 10, r: 7.5, fill: "none", stroke: "currentColor", "stroke-width": 1.5 }),
    svg("path", { d: "M10 2.5a7.5 7.5 0 0 1 0 15z", fill: "currentColor" }),
  );
  const name = "Switch between light and dark";
  return button(icon, toggle, { class: "icon", "aria-label": name, title: name });
}

chosen.onChangeElsewhere(apply);
apply();
