// An analysis as a job: its name, its state, and the ways to stop or delete it.

import { send } from "../core/api.js";
import { h } from "../core/dom.js";
import { count, day } from "../core/format.js";
import { actionButton, button, confirm } from "./forms.js";
import { badge } from "./layout.js";

// Progress raises no event.
export const PROGRESS_MILLISECONDS = 1000;

/** Each model's name, and what it is for. */
export const MODELS = {
  lynda: ["LYNDA", "Themes that rise and fall over time."],
  tot: ["Topics over Time", "Themes, each with one period of its own."],
  lda: ["LDA", "Themes from words alone, whatever the date."],
  hyplda: ["LDA with learnt priors", "As LDA, and it lets themes differ more in size."],
  dpm: ["DPM", "Groups articles, each mostly in one theme."],
  vmf: ["von Mises–Fisher", "Groups articles by the direction of their words."],
  spk: ["Spherical k-means", "Puts each article in exactly one theme."],
};
const STATUSES = {
  queued: ["Queued"],
  running: ["Running", "info"],
  succeeded: ["Finished", "good"],
  failed: ["Failed", "bad"],
  cancelled: ["Cancelled"],
};

export const isUnfinished = (job) => ["queued", "running"].includes(job.status);
export const statusBadge = (job) => badge(...(STATUSES[job.status] ?? [job.status]));
export const progressBar = (job) => h("progress", { value: job.progress, max: 1, "aria-label": "Progress" });

export function jobName({ parameters: { model, topics } }) {
  return (MODELS[model]?.[0] ?? model) + (topics ? `, ${count(topics, "theme")}` : "");
}

/** The query and the period asked for. `until` is the first moment after the period. */
export function selectionOf({ parameters: { q, since, until, timezone } }) {
  const name = (time, shift) => {
    const hasZone = /(Z|[+-]\d\d:\d\d)$/.test(time);
    return day(Date.parse(hasZone ? time : `${time}Z`) + shift, hasZone ? timezone : "UTC");
  };
  const limits = [q && `matching “${q}”`, since && `from ${name(since, 0)}`, until && `up to ${name(until, -1)}`];
  return limits.filter(Boolean).join(" ") || "all articles";
}

export function cancelButton(job, stream, onCancelled) {
  const cancel = () => send("DELETE", `${stream.path}/jobs/${job.id}`).then(onCancelled);
  return actionButton("Cancel analysis", cancel);
}

export function deleteButton(job, stream, onDeleted) {
  const erase = () => send("DELETE", `${stream.path}/analyses/${job.id}`).then(onDeleted);
  return button("Delete…", () =>
    confirm("Delete this analysis?", "Articles and topics stay as they are.", "Delete", erase),
  );
}
