"""Describes each topic of a fitted model for readers: its words, size, typical documents and trend."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from topicwire.analysis.coherence import Coherence
from topicwire.analysis.corpus import Corpus, rounded
from topicwire.analysis.fitted_model import FittedModel, Table, as_shares
from topicwire.analysis.progress import Progress
from topicwire.analysis.trends import Calendar, peak_of
from topicwire.domain.analysis import AnalysisTopic, ScoredDocument

_WORDS = 20
_LABEL_WORDS = 4
_TYPICAL_DOCUMENTS = 5


def describe_topics(
    corpus: Corpus, fit: FittedModel, ids: NDArray[np.int64], calendar: Calendar, progress: Progress
) -> list[AnalysisTopic]:
    """The topics in the order of their ids. `ids[k]` is the id of the topic in column k of the model's tables."""
    coherence, sizes = Coherence(corpus.counts), fit.shares.sum(axis=0, dtype=float)
    trends = list(calendar.trends(corpus.catalogue.times, fit.shares))
    totals = np.sum([[point.documents for point in trend] for trend in trends], axis=0)
    topics = []
    for k, (terms, weights) in enumerate(top_terms(fit.by_word, corpus.telling)):
        progress.report(k / len(ids))
        words = [corpus.words[term] for term in terms]
        topic = AnalysisTopic(
            id=int(ids[k]),
            label=", ".join(words[:_LABEL_WORDS]),
            words=words,
            word_weights=list(map(rounded, weights)),
            size=rounded(sizes[k]),
            share=rounded(sizes[k] / sizes.sum()),
            coherence=rounded(coherence.of(terms)),
            typical_documents=_typical(corpus, fit.typicality[:, k]),
            trend=trends[k],
            peak=peak_of(trends[k], totals),
            prior=fit.priors[k] if fit.priors else None,
        )
        topics.append(topic)
    return sorted(topics, key=lambda topic: topic.id)


def top_terms(by_word: Table, telling: Table | float) -> Iterator[tuple[NDArray[np.int64], Table]]:
    """Each topic's top terms and their weights: telling * p * log(1 + p / q).

    p is the term's share of the topic, and q its share of the corpus. Ranked by p alone, a word that every topic uses
    would come first in all of them.
    """
    in_corpus = as_shares(by_word.sum(axis=1), axis=0)
    for counts in by_word.T:
        used, in_topic = np.flatnonzero(counts), as_shares(counts, axis=0)
        weights = as_shares((telling * in_topic)[used] * np.log1p(in_topic[used] / in_corpus[used]), axis=0)
        best = np.argsort(-weights, kind="stable")[:_WORDS]
        yield used[best], weights[best]


def _typical(corpus: Corpus, scores: Table) -> list[ScoredDocument]:
    """The documents that score highest, with one for each headline, so that copies do not fill the list."""
    by_headline: dict[str, ScoredDocument] = {}
    for document in corpus.catalogue.best(scores, 10 * _TYPICAL_DOCUMENTS):
        by_headline.setdefault(document.headline, document)
    return list(by_headline.values())[:_TYPICAL_DOCUMENTS]
