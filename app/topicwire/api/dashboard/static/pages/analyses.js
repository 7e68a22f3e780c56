// A stream's analyses, and the form that starts one.

import { h } from "../core/dom.js";
import { sentence, timeTag } from "../core/format.js";
import { QUIET_CHANGE_MILLISECONDS, repeat } from "../core/pacing.js";
import { patch } from "../core/patch.js";
import { link } from "../core/routes.js";
import { setTitle } from "../core/title.js";
import { ofAnalysis } from "../core/wording.js";
import { analysisPanel } from "../parts/analysis-form.js";
import { isUnfinished, jobName, PROGRESS_MILLISECONDS, progressBar, selectionOf, statusBadge } from "../parts/jobs.js";
import { columns, facts, pageHead } from "../parts/layout.js";
import { PagedList } from "../parts/paged-list.js";
import { empty, readOnlyNote } from "../parts/states.js";

export async function analyses({ stream, writes, signal, follow }) {
  const list = new PagedList({
    name: "Analyses",
    memory: "analyses",
    fetch: (page) => stream.list("analyses", page),
    draw: (jobs) => jobs.map((job) => row(job, stream)),
    empty: () => empty("No analyses yet", "One takes from seconds to minutes, and the stream goes on meanwhile."),
  });
  setTitle("Analyses", stream.name);
  const side = h("div");
  function refresh() {
    patch(side, starter(stream, writes));
    return list.refresh();
  }
  follow(refresh, QUIET_CHANGE_MILLISECONDS);
  repeat(async () => list.items.some(isUnfinished) && list.refresh(), PROGRESS_MILLISECONDS, signal);
  await refresh();
  const lede = h("p.lede", "An analysis looks back over the stream for its broad themes, and when each rose and fell.");
  return h("div", pageHead("Analyses", lede), columns(h("div.panel.flush", list.element), side));
}

function starter(stream, writes) {
  if (!writes) return readOnlyNote("start an analysis");
  return stream.info?.document_count
    ? analysisPanel(stream)
    : h("p.note", "An analysis needs articles, and there are none yet.");
}

const row = (job, stream) =>
  h(
    "li.row",
    { "data-key": job.id },
    h(
      "div.row-text",
      h("a.headline.cover", { href: link(stream.name, `analyses/${job.id}`), "data-stop": true }, jobName(job)),
      facts(timeTag(job.created_at), selectionOf(job)),
      job.error && h("p.fault", sentence(ofAnalysis(job.error))),
    ),
    job.status === "running" && progressBar(job),
    statusBadge(job),
  );
