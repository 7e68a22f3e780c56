// A stream without documents: the ways to give it some.

import { h } from "../core/dom.js";
import { setTitle } from "../core/title.js";
import { feedPanel } from "../parts/feed-form.js";
import { feedList } from "../parts/feed-list.js";
import { pageHead } from "../parts/layout.js";
import { filePanel, postingPanel } from "../parts/recipes.js";

export async function welcome(context) {
  const { stream, signal, reload } = context;
  setTitle(stream.name);
  stream.onChange(async () => stream.info?.document_count && reload(), signal);
  const feeds = await feedList(context).refresh();
  const lede = h("p.lede", "Give it some news, and its topics will appear here as they form.");
  const adding = feedPanel(context, ({ id }) => feeds.reveal(id));
  return h(
    "div.narrow",
    pageHead(`The stream “${stream.name}” has no articles yet`, lede),
    h("div.stack", adding, h("div.panel.flush.unless-empty", feeds.element), postingPanel(stream), filePanel(stream)),
  );
}
