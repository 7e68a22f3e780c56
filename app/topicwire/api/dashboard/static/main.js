// Shows the page that the address names, and keeps one stream live across pages.

import { forgetKey, get, mayWrite, onUnauthorized } from "./core/api.js";
import { listenForShortcuts } from "./core/keyboard.js";
import { LiveStream } from "./core/live-stream.js";
import { preference } from "./core/preferences.js";
import { currentRoute, link, redirect, restoreScroll } from "./core/routes.js";
import { setTitle } from "./core/title.js";
import { analyses } from "./pages/analyses.js";
import { analysis } from "./pages/analysis.js";
import { bursts } from "./pages/bursts.js";
import { feeds } from "./pages/feeds.js";
import { search } from "./pages/search.js";
import { signIn } from "./pages/sign-in.js";
import { topic } from "./pages/topic.js";
import { topics } from "./pages/topics.js";
import { showMasthead } from "./parts/masthead.js";
import { failure, loading, notFound } from "./parts/states.js";
import { clearWarnings, watchWarnings } from "./parts/warnings.js";

// By section: its list, and the page of one item.
const PAGES = new Map([
  ["topics", [topics, topic]],
  ["search", [search]],
  ["bursts", [bursts]],
  ["analyses", [analyses, analysis]],
  ["feeds", [feeds]],
]);
const RETRY_MILLISECONDS = 5000;

const main = document.querySelector("main");
const lastStream = preference("stream");
let visit = new AbortController();
let stream = null;
let writes = null;

function leavePage() {
  visit.abort();
  visit = new AbortController();
  document.querySelector("dialog")?.close();
  return visit.signal;
}

async function show({ quietly = false } = {}) {
  const signal = leavePage();
  if (!quietly) main.replaceChildren(loading());
  try {
    const content = await pageFor(currentRoute(), signal);
    if (signal.aborted || !content) return;
    main.replaceChildren(content);
    restoreScroll();
  } catch (error) {
    if (!signal.aborted) showFailure(error, signal);
  }
}

async function pageFor(route, signal) {
  writes ??= await mayWrite();
  const home = route.stream === "" && (await firstStream());
  signal.throwIfAborted();
  if (home) return redirect(link(home));
  const page = PAGES.get(route.section)?.[route.id ? 1 : 0];
  if (route.stream !== stream?.name) {
    stream?.close();
    stream = route.stream ? new LiveStream(route.stream) : null;
  }
  showMasthead({ stream, route, writes, signal, signOut });
  watchWarnings(signal);
  if (!stream || !page) return notFound("This address names no page.");
  await stream.read();
  signal.throwIfAborted();
  if (stream.info) lastStream.set(stream.name);
  return page({ stream, route, writes, signal, reload: () => signal.aborted || show({ quietly: true }) });
}

async function firstStream() {
  const { items } = await get("v1/streams", { limit: 1000 });
  const known = items.find(({ name }) => name === lastStream.get()) ?? items.find((item) => item.document_count);
  return (known ?? items[0])?.name ?? "news";
}

function showFailure(error, signal) {
  if (!stream) showMasthead({ signal });
  if (error.status === 404) return main.replaceChildren(notFound(error.message, stream?.name));
  setTitle("Not loaded");
  main.replaceChildren(failure(error, () => show()));
  if (error.isPassing) setTimeout(() => signal.aborted || show({ quietly: true }), RETRY_MILLISECONDS);
}

function signOut() {
  const signal = leavePage();
  forgetKey();
  stream?.close();
  stream = writes = null;
  clearWarnings();
  showMasthead({ signal });
  main.replaceChildren(signIn(() => show()));
  main.querySelector("input").focus();
}

onUnauthorized(signOut);
listenForShortcuts();
document.querySelector("#skip").addEventListener("click", () => main.focus());
addEventListener("hashchange", () => {
  main.focus({ preventScroll: true });
  show();
});
show();
