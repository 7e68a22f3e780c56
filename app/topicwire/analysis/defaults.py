"""The LYNDA paper's settings, scaled down for corpora that are smaller than its own."""

import math

from topicwire.analysis.corpus import Corpus
from topicwire.domain.analysis import PARTITION_MODELS, AnalysisOptions

_TOPICS = 100
_MOST_FOUND_BY_THE_KNEE = 300
_TRIED_TOPICS = (2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50, 70, 100)
_ALPHA = 0.5
_ITERATIONS = {"lda": 500, "tot": 500, "hyplda": 1000, "lynda": 1000}
_PARTITION_STEPS = 50


def most_topics(options: AnalysisOptions, documents: int) -> int:
    """The number of topics. If it is yet to be chosen by trial, this is the highest that is tried."""
    if options.topics == "auto":
        return tried_topics(documents)[-1]
    if options.topics:
        return options.topics
    if options.model in PARTITION_MODELS:
        return min(documents, _MOST_FOUND_BY_THE_KNEE, math.ceil(4 * documents**0.5))
    return min(documents, _TOPICS, max(2, round((documents / 2) ** 0.5)))


def tried_topics(documents: int) -> list[int]:
    """The numbers that `auto` compares.

    >>> tried_topics(50)
    [2, 3, 4, 5, 6, 8, 10, 12]
    """
    return [topics for topics in _TRIED_TOPICS if topics <= max(2, min(2 * documents**0.5, documents / 2))]


def iterations_for(options: AnalysisOptions) -> int:
    return options.iterations or _ITERATIONS.get(options.model, _PARTITION_STEPS)


def alpha_for(options: AnalysisOptions, corpus: Corpus, topics: int) -> float:
    """The paper's 0.5, but less for short texts.

    The prior adds topics * alpha imaginary tokens to each document, which would outweigh a headline's real ones. So it
    may add at most half of a mean document's tokens.
    """
    return options.alpha or min(_ALPHA, corpus.tokens / corpus.documents_with_words / (2 * topics))
