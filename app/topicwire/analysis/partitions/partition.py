"""Fits SPK, vMF or DPM. Each starts with k-means on its own kind of vectors, and vMF and DPM then repeat their step."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import entr

from topicwire.analysis.corpus import Corpus, with_values
from topicwire.analysis.defaults import alpha_for, iterations_for, most_topics
from topicwire.analysis.fitted_model import FittedModel, Table
from topicwire.analysis.partitions.bursty_words import bursty_terms
from topicwire.analysis.partitions.dpm import dpm_step, dpm_vectors, word_shares
from topicwire.analysis.partitions.knee import topics_at_knee
from topicwire.analysis.partitions.products import one_hot, pool, project, unit_columns
from topicwire.analysis.partitions.spk import choose_seeds, k_means, tfidf_vectors
from topicwire.analysis.partitions.vmf import vmf_step
from topicwire.analysis.progress import Progress
from topicwire.domain.analysis import AnalysisError, AnalysisOptions, TracePoint

# From memberships to new posteriors and the objective.
Step = Callable[[Table, Progress], tuple[Table, float]]

_SETTLED = 1e-3
_INFORMATION_KEPT = 0.9


def fit_partition(corpus: Corpus, options: AnalysisOptions, progress: Progress) -> FittedModel:
    counts = corpus.counts[:, bursty_terms(corpus, progress.at(0))] if options.bursty_words else corpus.counts
    placed = np.flatnonzero(np.diff(counts.indptr))
    vectors, step = _model(counts[placed], options)
    posteriors, trace = _k_means(vectors, options, progress.part(0, 0.7))
    if step:
        posteriors, trace = iterate(step, posteriors, iterations_for(options), options.soft, progress.part(0.7, 1))
    members = one_hot(posteriors.argmax(axis=1), posteriors.shape[1])
    progress = progress.at(1)
    cosines = project(vectors, unit_columns(pool(vectors, members, progress)), progress)
    for_all_documents = partial(_with_empty_rows, placed, counts.shape[0])
    shares = for_all_documents(members)
    mixtures = for_all_documents(posteriors) if options.soft else shares
    by_word = pool(with_values(corpus.counts, corpus.counts.data.astype(np.float32)), shares, progress)
    points = [TracePoint(done, value) for done, value in enumerate(trace, start=1)]
    affinities = for_all_documents(posteriors if options.model == "dpm" else cosines)
    alphas = np.full(shares.shape[1], alpha_for(options, corpus, shares.shape[1]))
    return FittedModel(
        shares, mixtures, affinities, for_all_documents(cosines * members), mixtures, by_word, alphas, None, points
    )


def iterate(step: Step, memberships: Table, steps: int, soft: bool, progress: Progress) -> tuple[Table, list[float]]:
    """Repeat a step until the memberships stop changing, or begin to lose their information.

    DPM's Eq. 7 is a random walk between documents and words. Repeated for long enough, it gives every document the same
    mixture, or puts most documents in one topic. So does vMF with a small kappa. We therefore stop before the mutual
    information of documents and topics falls a tenth below the highest value that a step has reached.
    """
    trace: list[float] = []
    least, kept = -np.inf, memberships
    for done in range(steps):
        posteriors, objective = step(memberships, progress.at(done / steps))
        before, memberships = memberships, posteriors if soft else one_hot(posteriors.argmax(axis=1), kept.shape[1])
        if (information := _information(memberships)) < least:
            break
        least, kept = max(least, _INFORMATION_KEPT * information), posteriors
        trace.append(objective)
        if np.abs(memberships - before).sum(axis=1).mean() < _SETTLED:
            break
    return kept, trace


def _model(counts: csr_array, options: AnalysisOptions) -> tuple[csr_array, Step | None]:
    """The model's document vectors, and its step. SPK has no step after k-means."""
    if options.model == "dpm":
        shares = word_shares(counts)
        return dpm_vectors(shares), partial(dpm_step, shares)
    vectors = tfidf_vectors(counts)
    return vectors, partial(vmf_step, vectors, options.kappa) if options.model == "vmf" else None


def _k_means(vectors: csr_array, options: AnalysisOptions, progress: Progress) -> tuple[Table, list[float]]:
    random, topics = np.random.default_rng(options.seed), most_topics(options, vectors.shape[0])
    if topics > vectors.shape[0]:
        raise AnalysisError(f"more topics ({topics:,}) than documents with bursty words ({vectors.shape[0]:,})")
    if not options.topics:
        topics, progress = topics_at_knee(vectors, topics, random, progress.part(0, 0.6)), progress.part(0.6, 1)
    seeds = choose_seeds(vectors, topics, random, progress.at(0))
    topic_of, trace = k_means(vectors, seeds, iterations_for(options), progress)
    return one_hot(topic_of, topics), trace


def _information(memberships: Table) -> float:
    """The mutual information between documents and topics."""
    return float(entr(memberships.mean(axis=0)).sum() - entr(memberships).sum(axis=1).mean())


def _with_empty_rows(placed: NDArray[np.int64], documents: int, table: Table) -> Table:
    """`table` has rows only for the `placed` documents. Give each other document a row of zeros."""
    whole = np.zeros((documents, table.shape[1]), np.float32)
    whole[placed] = table
    return whole
