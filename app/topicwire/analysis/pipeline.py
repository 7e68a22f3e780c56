"""The steps of an analysis: read the documents, fit a model, and describe what it found."""

from collections.abc import Callable, Iterable, Mapping, Sized

import numpy as np
from numpy.typing import NDArray

from topicwire.analysis.corpus import Corpus, moment_of
from topicwire.analysis.findings import Findings
from topicwire.analysis.fitted_model import FittedModel, Table
from topicwire.analysis.fitting import fit_model, word_model_of
from topicwire.analysis.gibbs.chain import TIMELESS
from topicwire.analysis.gibbs.time_axis import has_time_axis
from topicwire.analysis.inputs import Documents, documents_in
from topicwire.analysis.links import log_word_probabilities
from topicwire.analysis.progress import SILENT, Progress
from topicwire.analysis.reader import read_corpus
from topicwire.analysis.result import Analysis
from topicwire.analysis.topics import describe_topics
from topicwire.analysis.trends import calendar_for
from topicwire.analysis.trials import compare_topics
from topicwire.domain.analysis import AnalysisError, AnalysisOptions, AnalysisSummary, TopicTrial

_KEPT_TOPICS = 20
# Warn if all dates span this many times as long as the middle 96% of them.
_STRAY_SPAN = 10


def analyze(
    documents: Documents,
    options: AnalysisOptions | None = None,
    *,
    fields: Mapping[str, str] | None = None,
    on_progress: Callable[[float], None] | None = None,
    memory_limit: int | None = None,
) -> Analysis:
    """Find the themes of some documents, and when each rose and fell.

    `documents` is a DataFrame, or any iterable of `Document`s, mappings, strings or lists of tokens. `fields` names the
    columns that do not have a usual name, as in `{"text": "article"}`.

    `on_progress` is called many times a second, in the caller's thread, with a number that rises from 0 to 1. Whatever
    it raises ends the analysis. `AnalysisError` says why the documents allow none, or that it would need more than
    `memory_limit` bytes.

    >>> texts = ["ferry aground reef", "reef holds ferry", "vote council budget", "council budget passes"]
    >>> analysis = analyze(texts, AnalysisOptions(model="spk", topics=2))
    >>> sorted(sorted(topic.words[:2]) for topic in analysis.summary.topics)
    [['budget', 'council'], ['ferry', 'reef']]
    """
    options, progress = options or AnalysisOptions(), Progress(on_progress)
    given, expected = (
        documents_in(documents, options.zone, fields),
        len(documents) if isinstance(documents, Sized) else 0,
    )
    corpus, warnings = read_corpus(given, options, progress.part(0, 0.15), memory_limit, expected)
    findings = analyze_corpus(corpus, options, warnings, progress.part(0.15, 1))
    Progress(on_progress).report(1)
    return Analysis(findings)


def analyze_corpus(
    corpus: Corpus, options: AnalysisOptions, warnings: Iterable[str] = (), progress: Progress = SILENT
) -> Findings:
    """Fit and describe a corpus that has been read already. `warnings` are those from reading it."""
    if (options.given_topics or 0) > corpus.documents_with_words:
        raise AnalysisError(
            f"more topics ({options.topics:,}) than documents with words ({corpus.documents_with_words:,})"
        )
    times = corpus.catalogue.times
    calendar, dated = calendar_for(times, options), times[~np.isnan(times)]
    trials, start = [], 0.0
    if options.topics == "auto":
        trials, start = compare_topics(corpus, options, progress.part(0, 0.5)), 0.5
        warnings = [*warnings, *_trial_warnings(trials)]
        options = options.model_copy(update={"topics": next((t.topics for t in trials if t.is_chosen), None)})
    fit = fit_model(corpus, options, progress.part(start, 0.95))
    # The largest topic gets the id 0.
    order = np.argsort(-fit.shares.sum(axis=0, dtype=float), kind="stable")
    ids = np.argsort(order)
    summary = AnalysisSummary(
        model=options.model,
        seed=options.seed,
        documents=len(times),
        tokens=corpus.tokens,
        vocabulary=len(corpus.words),
        iterations=fit.trace[-1].iteration,
        first_published=moment_of(dated.min()) if len(dated) else None,
        last_published=moment_of(dated.max()) if len(dated) else None,
        interval=calendar.interval,
        warnings=[*warnings, *_time_warnings(times, dated, options)],
        trace=fit.trace,
        topics=describe_topics(corpus, fit, ids, calendar, progress.part(0.95, 0.97)),
        left_out=corpus.left_out,
        trials=trials,
    )
    ranked, weights = _best_topics(fit, ids, progress.part(0.97, 0.98))
    log_probabilities = log_word_probabilities(corpus.counts, fit, options.beta, progress.part(0.98, 1))
    model, mixtures = word_model_of(fit, corpus, options, order.tolist()), fit.mixtures[:, order]
    return Findings(
        summary, corpus.catalogue, ranked, weights, corpus.counts, log_probabilities, model, corpus.words, mixtures
    )


def _best_topics(fit: FittedModel, ids: NDArray[np.int64], progress: Progress) -> tuple[NDArray[np.int16], Table]:
    """The ids and weights of each document's best topics, as `Findings` holds them."""
    shape = (len(fit.mixtures), min(len(ids), _KEPT_TOPICS))
    ranked, weights = np.zeros(shape, np.int16), np.zeros(shape, np.float32)
    for rows in progress.blocks(np.arange(shape[0] + 1), 200 * len(ids)):
        best = np.lexsort((-fit.affinities[rows], -fit.mixtures[rows]))[:, :_KEPT_TOPICS]
        ranked[rows], weights[rows] = ids[best], np.take_along_axis(fit.mixtures[rows], best, axis=1)
    ranked[weights[:, 0] == 0] = -1
    return ranked, weights


def _trial_warnings(trials: list[TopicTrial]) -> Iterable[str]:
    if not trials:
        yield "too few documents share words to compare numbers of topics, so the default number is used"
    elif trials[-1].is_chosen:
        yield f"{trials[-1].topics} topics were the most that were tried, and more might do better"


def _time_warnings(times: NDArray[np.float64], dated: NDArray[np.float64], options: AnalysisOptions) -> Iterable[str]:
    if undated := len(times) - len(dated):
        yield f"undated documents, which are in no trend: {undated:,}"
    if options.model in TIMELESS and not has_time_axis(times):
        yield f"no two documents differ in date, so {options.model} is the same as {TIMELESS[options.model]}"
    if len(dated) and np.ptp(dated) > _STRAY_SPAN * np.ptp(np.percentile(dated, [2, 98])) > 0:
        yield "a few dates lie far from the rest and stretch the trends: set since and until to leave them out"
