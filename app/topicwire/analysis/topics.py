"""Describes each topic of a fitted model for readers: its words, size, typical documents and trend."""

import numpy as np
from numpy.typing import NDArray

from topicwire.analysis.coherence import Coherence
from topicwire.analysis.corpus import Corpus, rounded
from topicwire.analysis.fitted_model import FittedModel, Table, as_shares
from topicwire.analysis.progress import Progress
from topicwire.analysis.trends import Calendar
from topicwire.domain.analysis import AnalysisTopic, ScoredDocument, TrendBin

_WORDS = 20
_LABEL_WORDS = 4
_TYPICAL_DOCUMENTS = 5


def describe_topics(
    corpus: Corpus, fit: FittedModel, ids: NDArray[np.int64], calendar: Calendar, progress: Progress
) -> list[AnalysisTopic]:
    """The topics in the order of their ids. `ids[k]` is the id of the topic in column k of the model's tables."""
    coherence, sizes = Coherence(corpus.counts), fit.shares.sum(axis=0, dtype=float)
    in_corpus = as_shares(fit.by_word.sum(axis=1), axis=0)
    topics = []
    for k, trend in enumerate(calendar.trends(corpus.catalogue.times, fit.shares)):
        progress.report(k / len(ids))
        terms, weights = _top_terms(as_shares(fit.by_word[:, k], axis=0), in_corpus)
        words, peak = [corpus.words[term] for term in terms], _peak(trend)
        topic = AnalysisTopic(
            id=int(ids[k]),
            label=", ".join(words[:_LABEL_WORDS]),
            words=words,
            word_weights=list(map(rounded, weights)),
            size=rounded(sizes[k]),
            share=rounded(sizes[k] / sizes.sum()),
            coherence=rounded(coherence.of(terms)),
            typical_documents=_typical(corpus, fit.typicality[:, k]),
            trend=trend,
            peak=peak.start if peak else None,
            prior=fit.priors[k] if fit.priors else None,
        )
        topics.append(topic)
    return sorted(topics, key=lambda topic: topic.id)


def _top_terms(in_topic: Table, in_corpus: Table) -> tuple[NDArray[np.int64], Table]:
    """A topic's top terms and their weights: p * log(1 + p / q), for a share p of the topic and q of the corpus.

    Ranked by p alone, a word that every topic uses would come first in all of them.
    """
    used = np.flatnonzero(in_topic)
    weights = as_shares(in_topic[used] * np.log1p(in_topic[used] / in_corpus[used]), axis=0)
    best = np.argsort(-weights, kind="stable")[:_WORDS]
    return used[best], weights[best]


def _typical(corpus: Corpus, scores: Table) -> list[ScoredDocument]:
    """The documents that score highest, with one for each headline, so that copies do not fill the list."""
    by_headline: dict[str, ScoredDocument] = {}
    for document in corpus.catalogue.best(scores, 10 * _TYPICAL_DOCUMENTS):
        by_headline.setdefault(document.headline, document)
    return list(by_headline.values())[:_TYPICAL_DOCUMENTS]


def _peak(trend: list[TrendBin]) -> TrendBin | None:
    return max((point for point in trend if point.documents), key=lambda point: point.documents, default=None)
