// Shows the page that the address names, and keeps one stream live across pages.

import { forgetKey, hasKey, onKeyChangeElsewhere, onLateFailure, onUnauthorized, readAccess } from "./core/api.js";
import { fill } from "./core/dom.js";
import { sentence, useZone } from "./core/format.js";
import { listenForShortcuts } from "./core/keyboard.js";
import { LiveStream } from "./core/live-stream.js";
import { repeat } from "./core/pacing.js";
import { currentRoute, isSamePage, restoreScroll } from "./core/routes.js";
import { setTitle } from "./core/title.js";
import { beginVisit, visitSignal } from "./core/visit.js";
import { analyses } from "./pages/analyses.js";
import { analysis } from "./pages/analysis.js";
import { briefing } from "./pages/briefing.js";
import { bursts } from "./pages/bursts.js";
import { feeds } from "./pages/feeds.js";
import { front } from "./pages/front.js";
import { home, lastStream, leaveGuess } from "./pages/home.js";
import { schedules } from "./pages/schedules.js";
import { search } from "./pages/search.js";
import { settings } from "./pages/settings.js";
import { signIn } from "./pages/sign-in.js";
import { storyline } from "./pages/storyline.js";
import { topic } from "./pages/topic.js";
import { topics } from "./pages/topics.js";
import { watch } from "./pages/watch.js";
import { watches } from "./pages/watches.js";
import { webhook } from "./pages/webhook.js";
import { webhooks } from "./pages/webhooks.js";
import { holdsPage } from "./parts/edit-form.js";
import { showMasthead } from "./parts/masthead.js";
import { followReader } from "./parts/reader.js";
import { failure, loading, notFound, toast } from "./parts/states.js";
import { clearWarnings, watchWarnings } from "./parts/warnings.js";

// By section: its list, and the page of one item.
const PAGES = new Map([
  ["front", [front]],
  ["storylines", [null, storyline]],
  ["topics", [topics, topic]],
  ["briefing", [briefing]],
  ["search", [search]],
  ["watches", [watches, watch]],
  ["bursts", [bursts]],
  ["analyses", [analyses, analysis]],
  ["feeds", [feeds]],
  ["settings", [settings]],
  ["schedules", [schedules]],
  ["webhooks", [webhooks, webhook]],
]);
const RETRY_MILLISECONDS = 5000;

const main = document.querySelector("main");
let stream = null;
let access = null;

function leavePage() {
  const signal = beginVisit();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  return signal;
}

async function show({ quietly = false } = {}) {
  const signal = leavePage();
  if (!quietly) main.replaceChildren(loading());
  try {
    const content = await pageFor(currentRoute(), signal);
    if (signal.aborted || !content) return;
    main.replaceChildren(content);
    main.querySelector("[autofocus]")?.focus();
    restoreScroll();
    followReader(stream, signal);
  } catch (error) {
    if (!signal.aborted) showFailure(error, signal);
  }
}

async function pageFor(route, signal) {
  access ??= await readAccess();
  const writes = access.may_write;
  const page = PAGES.get(route.section)?.[route.id ? 1 : 0];
  if (route.stream !== stream?.name) {
    closeStream();
    if (route.stream) stream = new LiveStream(route.stream);
  }
  showMasthead({ stream, route, writes, signal, signOut });
  watchWarnings(signal);
  if (route.stream === "") return home(access, signal);
  if (!stream || !page) return notFound("This address names no page.");
  await stream.read();
  signal.throwIfAborted();
  if (stream.info) lastStream.set(stream.name);
  leaveGuess(stream, signal);
  const reload = () => signal.aborted || show({ quietly: true });
  useZone(stream.info?.timezone);
  stream.addEventListener("created", () => useZone(stream.info.timezone), { signal });
  stream.addEventListener("replaced", reload, { signal });
  return page({ stream, route, writes, signal, reload, follow: follower(signal, reload) });
}

/** `follow(refresh)` runs it when the stream changes, and every so often if asked. A 404 ends the page. */
const follower = (signal, reload) => (refresh, milliseconds) => {
  const run = () => refresh().catch((error) => (error.status === 404 ? reload() : Promise.reject(error)));
  const trigger = stream.onChange(run, signal);
  if (milliseconds) repeat(async () => void trigger(), milliseconds, signal);
};

function showFailure(error, signal) {
  if (error.status === 403) closeStream();
  if (!stream) showMasthead({ signal, signOut });
  if ([403, 404].includes(error.status)) return main.replaceChildren(notFound(error.message, stream?.name));
  setTitle("Not loaded");
  main.replaceChildren(failure(error, () => show()));
  if (error.isPassing) setTimeout(() => signal.aborted || show({ quietly: true }), RETRY_MILLISECONDS);
}

function closeStream() {
  stream?.close();
  stream = null;
}

/** Drops all that was read with the last key. */
function forgetAccess() {
  closeStream();
  access = null;
  clearWarnings();
  for (const box of document.querySelectorAll("#toast, #zone")) fill(box);
  showMasthead({ signal: leavePage() });
}

/** `cause` says why the key no longer serves. */
function signOut(cause) {
  forgetKey();
  forgetAccess();
  main.replaceChildren(signIn(() => show(), cause));
  main.querySelector("input").focus();
}

onUnauthorized((error) => signOut(hasKey() && error.message));
onKeyChangeElsewhere(() => {
  forgetAccess();
  show();
});
listenForShortcuts();
document.querySelector("#skip").addEventListener("click", () => main.focus());
onLateFailure((error) => toast(`Your last change was not made. ${sentence(error.message)}`));
addEventListener("hashchange", ({ oldURL }) => {
  // A redirect has no old address, and always shows its page.
  const left = oldURL && new URL(oldURL).hash;
  if (left && isSamePage(left, location.hash)) return followReader(stream, visitSignal());
  if (left && holdsPage(left)) return;
  main.focus({ preventScroll: true });
  show();
});
show();
