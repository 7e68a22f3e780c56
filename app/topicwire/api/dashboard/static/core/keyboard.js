// "/" goes to the search; "j" and "k" step through the page's rows.

import { currentRoute, go, link } from "./routes.js";

const ACTIONS = new Map([
  ["/", search],
  ["j", () => step(1)],
  ["k", () => step(-1)],
]);

export function listenForShortcuts() {
  addEventListener("keydown", (event) => {
    const isTyping = event.target.closest?.("input:not([type=checkbox], [type=radio]), select, dialog");
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey || !ACTIONS.has(event.key)) return;
    event.preventDefault();
    ACTIONS.get(event.key)();
  });
}

function search() {
  const field = document.querySelector("main input[type=search]");
  const { stream } = currentRoute();
  if (field) field.select();
  else if (stream) go(link(stream, "topics", { focus: "search" }));
}

function step(direction) {
  const stops = [...document.querySelectorAll("main [data-stop]")];
  const place = stops.indexOf(document.activeElement);
  stops[place < 0 ? 0 : place + direction]?.focus();
}
