// One analysis: its progress, then its themes.

import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { count, day, sentence, timeTag, useZone } from "../core/format.js";
import { QUIET_CHANGE_MILLISECONDS } from "../core/pacing.js";
import { patch } from "../core/patch.js";
import { link, redirect } from "../core/routes.js";
import { setTitle } from "../core/title.js";
import { ofAnalysis } from "../core/wording.js";
import * as jobs from "../parts/jobs.js";
import { backLink, facts, pageHead } from "../parts/layout.js";
import { empty, readOnlyNote } from "../parts/states.js";
import { themeCards } from "../parts/theme-cards.js";
import { themePage } from "./theme.js";

export async function analysis(context) {
  const { stream, route, writes, follow } = context;
  const job = await get(`${stream.path}/analyses/${route.id}`);
  if (!jobs.isUnfinished(job)) follow(() => get(`${stream.path}/jobs/${job.id}`), QUIET_CHANGE_MILLISECONDS);
  useZone(job.parameters.timezone); // Its bins are days of its own zone, which need not be the stream's.
  if (job.topics && route.options.theme) return themePage(job, Number(route.options.theme) - 1, stream);
  setTitle(jobs.jobName(job), stream.name);
  const list = link(stream.name, "analyses");
  const erase = writes && !jobs.isUnfinished(job) && jobs.deleteButton(job, stream, () => redirect(list));
  return h("div", backLink(list, "Analyses"), pageHead(jobs.jobName(job), scope(job), erase), await body(job, context));
}

function scope(job) {
  if (!job.topics) return facts(["Asked for ", timeTag(job.created_at)], jobs.selectionOf(job));
  const days = job.first_published && [job.first_published, job.last_published].map((time) => day(time));
  return facts(
    count(job.topics.length, "theme"),
    count(job.documents, "article"),
    days && [...new Set(days)].join(" to "),
  );
}

async function body(job, context) {
  if (jobs.isUnfinished(job)) return progress(job, context);
  if (job.status === "cancelled") return h("div.panel", empty("This analysis was cancelled"));
  if (job.status === "failed") return h("div.panel", empty("This analysis failed", sentence(ofAnalysis(job.error))));
  return h(
    "div.stack",
    job.warnings.map((text) => h("p.note", sentence(ofAnalysis(text)))),
    await themeCards(job, context.stream),
  );
}

function progress(job, { stream, writes, follow, reload }) {
  const state = h("div.progress");
  function draw(latest) {
    if (!jobs.isUnfinished(latest)) return reload();
    const words = latest.status === "queued" ? "Waiting for a worker" : `${Math.floor(100 * latest.progress)}% done`;
    patch(state, h("p.empty-title", words), jobs.progressBar(latest));
  }
  follow(() => get(`${stream.path}/jobs/${job.id}`).then(draw), jobs.PROGRESS_MILLISECONDS);
  draw(job);
  const cancel = writes ? jobs.cancelButton(job, stream, reload) : readOnlyNote("cancel an analysis");
  return h("div.panel", h("div.empty", state, h("p", "It goes on if you leave this page."), cancel));
}
