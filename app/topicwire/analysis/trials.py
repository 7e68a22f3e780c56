"""Chooses the number of topics by trial, for `topics="auto"`.

The model is fitted briefly with each of several numbers, on a sample. Each fit is scored by its perplexity on documents
that it has not seen. More topics keep helping a little long after they have stopped being distinct. So the choice is
not the best score, but the fewest topics that come close to it.
"""

from dataclasses import replace

import numpy as np

from topicwire.analysis.coherence import Coherence
from topicwire.analysis.corpus import Corpus, document_frequencies, rounded
from topicwire.analysis.defaults import iterations_for, tried_topics
from topicwire.analysis.fitting import fit_model, word_model_of
from topicwire.analysis.gibbs.chain import TIMELESS
from topicwire.analysis.progress import Progress
from topicwire.analysis.topics import top_terms
from topicwire.domain.analysis import AnalysisOptions, TopicTrial

CLOSE_ENOUGH = 0.03

_FEWEST_DOCUMENTS = 10
_SAMPLE_TOKENS = 1_000_000
_HELD_OUT_SHARE = 0.2
_ITERATIONS = 100


def compare_topics(corpus: Corpus, options: AnalysisOptions, progress: Progress) -> list[TopicTrial]:
    """The trials, of which one is chosen. There are none if the documents are too few to hold any out."""
    rows = np.flatnonzero(corpus.lengths > 1)
    # A copy of a document that the model has seen would be no test.
    rows = rows if corpus.originals is None else rows[corpus.originals[rows] == rows]
    rows = np.random.default_rng(options.seed).permutation(rows)
    rows = rows[np.cumsum(corpus.lengths[rows]) <= _SAMPLE_TOKENS]
    if len(rows) < _FEWEST_DOCUMENTS:
        return []
    held_out, training = (corpus.part(np.sort(part)) for part in np.split(rows, [round(_HELD_OUT_SHARE * len(rows))]))
    terms = np.flatnonzero(document_frequencies(training.counts))
    unseen = held_out.counts[:, terms]
    if unseen.sum(axis=1).max() < 2:
        return []
    training = Corpus(training.catalogue, [corpus.words[term] for term in terms], training.counts[:, terms])

    numbers, trials = tried_topics(training.documents_with_words), []
    coherence, iterations = Coherence(training.counts), min(iterations_for(options), _ITERATIONS)
    # New documents are placed without their dates, so a model that relies on dates would be scored unfairly.
    model = TIMELESS.get(options.model, options.model)
    for place, topics in enumerate(numbers):
        stage = progress.part(place / len(numbers), (place + 1) / len(numbers))
        brief = options.model_copy(
            update={"topics": topics, "iterations": iterations, "model": model, "bursty_words": False}
        )
        fit = fit_model(training, brief, stage)
        perplexity = word_model_of(fit, training, brief, slice(None)).perplexity(unseen, stage.at(1))
        scores = [coherence.of(best) for best, _ in top_terms(fit.by_word, training.telling)]
        trials.append(TopicTrial(topics, rounded(perplexity), rounded(np.mean(scores)), is_chosen=False))
    limit = (1 + CLOSE_ENOUGH) * min(trial.perplexity for trial in trials)
    chosen = next(trial for trial in trials if trial.perplexity <= limit)
    return [replace(trial, is_chosen=trial is chosen) for trial in trials]
