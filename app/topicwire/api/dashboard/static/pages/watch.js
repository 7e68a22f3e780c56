// One watch: its coverage, its alerts, and the ways to follow it.

import { get, hasKey, send } from "../core/api.js";
import { h } from "../core/dom.js";
import { count } from "../core/format.js";
import { patch } from "../core/patch.js";
import { link, redirect } from "../core/routes.js";
import { setTitle } from "../core/title.js";
import { button, confirm, openDialog } from "../parts/forms.js";
import { articleRow } from "../parts/found-article.js";
import { backLink, columns, facts, listPanel, pageHead, panel } from "../parts/layout.js";
import { PagedList } from "../parts/paged-list.js";
import { command, server } from "../parts/recipes.js";
import { empty, readOnlyNote } from "../parts/states.js";
import { WatchCoverage } from "../parts/watch-coverage.js";
import { ruleOf, watchForm } from "../parts/watch-form.js";

export async function watch({ stream, route: { id }, writes, follow }) {
  const [head, path] = [h("div"), `${stream.path}/watches/${id}`];
  const [coverage, total] = [new WatchCoverage(stream), h("span")];
  let shown;
  const alerts = new PagedList({
    name: "Alerts",
    memory: "alerts",
    largestPage: 100,
    fetch: (page) => get(`dashboard/streams/${stream.name}/watches/${id}/alerts`, page),
    onPage: (page) => page && patch(total, facts(count(page.total, "alert"))),
    draw: (items) => items.map((alert) => articleRow(alert, stream)),
    empty: () => empty("No alerts yet", "They appear here as matching articles arrive. Its briefing also looks back."),
  });

  async function refresh() {
    [shown] = await Promise.all([get(path), alerts.refresh()]);
    setTitle(shown.name, stream.name);
    const briefing = h("a.button", { href: link(stream.name, "briefing", { watch: id }) }, "Its briefing");
    const tools = writes && [button("Change…", change), button("Delete…", remove)];
    patch(head, pageHead(shown.name, facts(h("code", shown.query), ...ruleOf(shown)), briefing, tools));
    await coverage.refresh(shown);
  }

  function change() {
    const save = async (fields) => {
      await send("PATCH", path, fields);
      await refresh();
      dialog.close();
    };
    const dialog = openDialog("Change the watch", watchForm(stream, shown, save));
  }

  const remove = () =>
    confirm("Delete this watch?", "It will raise no more alerts.", "Delete", async () => {
      await send("DELETE", path);
      redirect(link(stream.name, "watches"));
    });

  follow(refresh);
  await refresh();
  const side = [coverage.outlets, following(stream, id), !writes && readOnlyNote("change this watch")];
  const wide = [coverage.main, listPanel("Alerts", total, alerts.element)];
  return h("div", backLink(link(stream.name, "watches"), "Watches"), head, columns(wide, side));
}

const following = (stream, id) =>
  panel(
    "Follow it",
    h("p.hint", "In a feed reader.", hasKey() && " Add a read key to the address, as &key=."),
    command([`${server()}/${stream.path}/topics.atom?watch=${id}`]),
    h(
      "p.hint",
      "In Slack or Discord: ",
      h("a", { href: link(stream.name, "webhooks", { watch: id }) }, "add a webhook"),
      ".",
    ),
    h(
      "p.hint",
      "As a daily briefing: ",
      h("a", { href: link(stream.name, "schedules", { watch: id }) }, "add a schedule"),
      ".",
    ),
    h("p.hint", "At a terminal."),
    command([`topicwire watch --stream ${stream.name}`, `--watch ${id}`, `--url ${server()}`]),
  );
