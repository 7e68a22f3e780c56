// One watch: its latest alerts, and the ways to follow it.

import { get, hasKey, send } from "../core/api.js";
import { externalLink, h } from "../core/dom.js";
import { count, timeTag } from "../core/format.js";
import { patch } from "../core/patch.js";
import { link, redirect } from "../core/routes.js";
import { setTitle } from "../core/title.js";
import { button, confirm, openDialog } from "../parts/forms.js";
import { backLink, columns, facts, listPanel, pageHead, panel } from "../parts/layout.js";
import { PagedList } from "../parts/paged-list.js";
import { sourceOf, titleOf } from "../parts/reader.js";
import { command, server } from "../parts/recipes.js";
import { empty, readOnlyNote } from "../parts/states.js";
import { topicLink } from "../parts/topic-row.js";
import { ruleOf, watchForm } from "../parts/watch-form.js";

export async function watch({ stream, route: { id }, writes, follow }) {
  const [head, path] = [h("div"), `${stream.path}/watches/${id}`];
  let shown;
  const alerts = new PagedList({
    name: "Alerts",
    async fetch() {
      const page = await get(`dashboard/streams/${stream.name}/watches/${id}/alerts`);
      shown = page.watch;
      setTitle(shown.name, stream.name);
      const tools = writes && [button("Change…", change), button("Delete…", remove)];
      patch(head, pageHead(shown.name, facts(h("code", shown.query), ...ruleOf(shown)), tools));
      return page;
    },
    draw: (items) => items.map((alert) => row(alert, stream)),
    empty: () => empty("No alerts yet", "They appear here as matching articles arrive. Its briefing also looks back."),
  });

  function change() {
    const save = async (fields) => {
      await send("PATCH", path, fields);
      await alerts.refresh();
      dialog.close();
    };
    const dialog = openDialog("Change the watch", watchForm(stream, shown, save));
  }

  const remove = () =>
    confirm("Delete this watch?", "It will raise no more alerts.", "Delete", async () => {
      await send("DELETE", path);
      redirect(link(stream.name, "watches"));
    });

  follow(() => alerts.refresh());
  await alerts.refresh();
  const briefing = h("a.more", { href: link(stream.name, "briefing", { watch: id }) }, "Its briefing");
  const side = [following(stream, id), !writes && readOnlyNote("change this watch")];
  const wide = listPanel("Latest alerts", briefing, alerts.element);
  return h("div", backLink(link(stream.name, "watches"), "Watches"), head, columns(wide, side));
}

function row(alert, stream) {
  const topic = h("a", { href: topicLink(stream, alert.topic_id) }, `Topic, with ${count(alert.source_count, "source")}`);
  return h(
    "li.row.article",
    { "data-key": alert.id },
    h(
      "div.row-text",
      facts(sourceOf(alert), timeTag(alert.time), topic),
      externalLink(alert.url, titleOf(alert), { class: "headline", "data-stop": true, tabindex: 0 }),
      alert.snippet !== alert.title && h("p.excerpt", { dir: "auto" }, alert.snippet),
    ),
  );
}

const following = (stream, id) =>
  panel(
    "Follow it",
    h("p.hint", "In a feed reader.", hasKey() && " Add a read key to the address, as &key=."),
    command([`${server()}/${stream.path}/topics.atom?watch=${id}`]),
    h("p.hint", "In Slack or Discord: ", h("a", { href: link(stream.name, "webhooks", { watch: id }) }, "add a webhook"), "."),
    h("p.hint", "At a terminal."),
    command([`topicwire watch --stream ${stream.name}`, `--watch ${id}`, `--url ${server()}`]),
  );
