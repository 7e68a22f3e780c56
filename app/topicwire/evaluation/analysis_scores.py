"""Analyses scored against labels, over several seeds."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from topicwire.analysis.corpus import Corpus
from topicwire.analysis.links import link_vectors
from topicwire.analysis.pipeline import analyze_corpus
from topicwire.analysis.progress import SILENT, Progress
from topicwire.domain.analysis import AnalysisError, AnalysisOptions, LinkWeighting
from topicwire.evaluation.link_costs import PAPERS_THRESHOLD, link_costs
from topicwire.evaluation.pairwise import pairwise_score
from topicwire.evaluation.scores import adjusted_mutual_information, adjusted_rand

MOST_MEMBERSHIPS = 6

Figures = dict[str, Any]


@dataclass(frozen=True, slots=True)
class LabelledCorpus:
    """`labels` has all the labels of those documents that have any, by id."""

    corpus: Corpus
    labels: Mapping[str, Sequence[str]]

    def tfidf_links(self, weighting: LinkWeighting = "tfidf", threshold: float = PAPERS_THRESHOLD) -> Figures | None:
        counts = self.corpus.counts
        costs = link_costs(
            link_vectors(counts, np.zeros(counts.nnz, np.float16), weighting), self._classes(), threshold
        )
        return asdict(costs) if costs else None

    def score(self, options: AnalysisOptions, seeds: int, progress: Progress = SILENT) -> Figures:
        """Each figure's mean and standard deviation over the seeds from `options.seed` on."""
        if sum(map(bool, self._classes())) < 2:
            raise AnalysisError("the scores are of pairs, so they need two documents with a label")
        choices = [options.model_copy(update={"seed": options.seed + n}) for n in range(seeds)]
        runs = [self._run(choice, progress.part(n / seeds, (n + 1) / seeds)) for n, choice in enumerate(choices)]
        return {"model": options.model, **_mean_and_sd(runs)}

    def _run(self, options: AnalysisOptions, progress: Progress) -> Figures:
        findings, classes = analyze_corpus(self.corpus, options, progress=progress), self._classes()
        labelled = [row for row, names in enumerate(classes) if names]
        truth, ranked = [classes[row] for row in labelled], findings.ranked[labelled]
        shuffled = np.random.default_rng(options.seed).permutation(ranked)
        costs = link_costs(link_vectors(findings.counts, findings.log_probabilities, "model"), classes)
        stories = [names[0] for names in truth]
        # A document with no topic counts as a topic of its own.
        main = [topic if topic >= 0 else -1 - row for row, topic in enumerate(ranked[:, 0].tolist())]
        return {
            "topics": len(findings.summary.topics),
            "ami": adjusted_mutual_information(stories, main),
            "ari": adjusted_rand(stories, main),
            "pairwise": _pairwise_scores(truth, ranked.tolist()),
            "pairwise_by_chance": _pairwise_scores(truth, shuffled.tolist()),
            "links": asdict(costs) if costs else None,
        }

    def _classes(self) -> list[Sequence[str]]:
        return [self.labels.get(document_id, ()) for document_id in self.corpus.catalogue.ids]


def _pairwise_scores(truth: list[Sequence[str]], ranked: list[list[int]]) -> dict[str, float]:
    """The pairwise score with each document's top m topics, for each m. In `ranked`, -1 means no topic."""
    return {
        str(m): pairwise_score(truth, [set(topics[:m]) - {-1} for topics in ranked])
        for m in range(1, MOST_MEMBERSHIPS + 1)
    }


def _mean_and_sd(runs: list[Any]) -> Any:
    if isinstance(runs[0], dict):
        return {name: _mean_and_sd([run[name] for run in runs]) for name in runs[0]}
    if runs[0] is None:
        return None
    return {"mean": float(np.mean(runs)), "sd": float(np.std(runs, ddof=1)) if len(runs) > 1 else None}
