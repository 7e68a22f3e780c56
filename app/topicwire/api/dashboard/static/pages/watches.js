// A stream's saved searches.

import { send } from "../core/api.js";
import { h } from "../core/dom.js";
import { QUIET_CHANGE_MILLISECONDS } from "../core/pacing.js";
import { go, link } from "../core/routes.js";
import { setTitle } from "../core/title.js";
import { facts, pageHead, panel } from "../parts/layout.js";
import { PagedList } from "../parts/paged-list.js";
import { empty, readOnlyNote, toast } from "../parts/states.js";
import { ruleOf, watchForm } from "../parts/watch-form.js";

export async function watches({ stream, writes, follow }) {
  const list = new PagedList({
    name: "Watches",
    memory: "watches",
    fetch: (page) => stream.list("watches", page),
    draw: (items) => items.map((watch) => row(watch, stream)),
    empty: () => empty("No watches", "A watch tells you of each topic that mentions what you follow."),
  });
  async function add(fields) {
    const { id } = await send("POST", `${stream.path}/watches`, fields);
    toast("The watch is saved. It sees the articles that arrive from now on.");
    go(link(stream.name, `watches/${id}`));
  }
  setTitle("Watches", stream.name);
  follow(() => list.refresh(), QUIET_CHANGE_MILLISECONDS);
  await list.refresh();
  const lede = h("p.lede", "Saved searches that raise an alert when a topic matches.");
  const adding = writes ? panel("Add a watch", watchForm(stream, {}, add)) : readOnlyNote("add or change watches");
  return h("div.narrow", pageHead("Watches", lede), h("div.stack", h("div.panel.flush", list.element), adding));
}

const row = (watch, stream) =>
  h(
    "li.row",
    { "data-key": watch.id },
    h(
      "div.row-text",
      h("a.headline.cover", { href: link(stream.name, `watches/${watch.id}`), dir: "auto", "data-stop": true }, watch.name),
      facts(watch.name !== watch.query && h("code", watch.query), ...ruleOf(watch)),
    ),
  );
