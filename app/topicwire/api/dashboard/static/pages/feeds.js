// Where a stream's articles come from.

import { saveAs } from "../core/api.js";
import { h } from "../core/dom.js";
import { setTitle } from "../core/title.js";
import { feedPanel } from "../parts/feed-form.js";
import { feedList } from "../parts/feed-list.js";
import { actionButton } from "../parts/forms.js";
import { pageHead } from "../parts/layout.js";
import { filePanel, postingPanel } from "../parts/recipes.js";
import { toast } from "../parts/states.js";

export async function feeds(context) {
  const { stream, writes } = context;
  setTitle("Feeds", stream.name);
  const list = await feedList(context).refresh();
  const own = [feedPanel(context, ({ id }) => list.reveal(id)), h("div.panel.flush", list.element)];
  const lede = h(
    "p.lede",
    "The feeds that this stream reads",
    !writes && ". A read key sees only each one's host",
    ".",
  );
  const save = async () =>
    stream.info ? saveAs(`${stream.path}/feeds.opml`, `${stream.name}.opml`) : toast("There are no feeds to export.");
  return h(
    "div.narrow",
    pageHead("Feeds", lede, writes && actionButton("Export OPML", save)),
    h("div.stack", own, postingPanel(stream), filePanel(stream)),
  );
}
