"""The sampler against the posterior of a corpus so small that every assignment can be listed."""

from itertools import product
from math import lgamma

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.stats import chisquare

from topicwire import AnalysisOptions
from topicwire.analysis.corpus import Catalogue, Corpus
from topicwire.analysis.gibbs.chain import Chain
from topicwire.analysis.gibbs.layout import TILE
from topicwire.analysis.gibbs.likelihood import CountLikelihood
from topicwire.analysis.gibbs.sampler import Sampler
from topicwire.analysis.progress import SILENT

BETA = 0.3


def corpus_of(counts, times=None):
    counts = csr_array(np.array(counts, np.uint16))
    ids = list(map(str, range(counts.shape[0])))
    times = np.arange(len(ids), dtype=float) if times is None else np.array(times, float)
    return Corpus(Catalogue(ids, ids, times), list(map(str, range(counts.shape[1]))), counts)


def tokens_of(sampler):
    """Each token's document and word, in the sampler's order."""
    tiles, starts, words, slots, _ = sampler.layout
    tiles = tiles.reshape(-1, tiles.shape[2])
    return tiles[np.repeat(np.arange(len(tiles)), np.diff(starts).ravel()), slots], words[: len(slots)]


def log_dirichlet_multinomial(counts, alphas):
    gain = sum(lgamma(count + alpha) - lgamma(alpha) for count, alpha in zip(counts, alphas, strict=True))
    return gain - lgamma(sum(counts) + sum(alphas)) + lgamma(sum(alphas))


def log_joint(topics, documents, words, alphas, beta=BETA):
    by_document, by_topic = np.zeros(alphas.shape), np.zeros((alphas.shape[1], words.max() + 1))
    np.add.at(by_document, (documents, topics), 1)
    np.add.at(by_topic, (topics, words), 1)
    mixtures = sum(map(log_dirichlet_multinomial, by_document, alphas))
    return mixtures + sum(log_dirichlet_multinomial(row, [beta] * len(row)) for row in by_topic)


def distance_from_posterior(sampler, alphas, factors, among, sweeps=20_000):
    """Total variation, over the assignments to the topics `among`."""
    documents, words = tokens_of(sampler)
    states = list(product(among, repeat=len(words)))
    exact = np.array([np.exp(log_joint(z, documents, words, alphas)) * factors[documents, z].prod() for z in states])
    seen = dict.fromkeys(states, 0)
    for _ in range(sweeps):
        sampler.sweep()
        seen[tuple(sampler.counts.topics.tolist())] += 1
    return np.abs(np.array(list(seen.values())) / sweeps - exact / exact.sum()).sum() / 2


@pytest.mark.parametrize("model", ["lda", "hyplda", "tot", "lynda"])
def test_frequencies_match_the_enumerated_posterior(model):
    corpus = corpus_of([[2, 0], [0, 1], [1, 1]], times=[0, 3, 10])
    chain = Chain(corpus, AnalysisOptions(model=model, topics=2, alpha=0.6, beta=BETA, tot_cap=3))
    prior = chain.prior
    if model != "lda":
        counts = np.array([[4, 0], [2, 1], [1, 3]], np.float32)
        prior.refit(counts, CountLikelihood(counts, prior.groups, len(prior.alphas)), SILENT)
        assert np.ptp(prior.alphas * prior.factors) > 0.1
    chain.sampler.set_prior(prior.groups, prior.alphas, prior.factors)
    # Noise alone gives about 0.02, and the slightest wrong count over 0.1.
    assert (
        distance_from_posterior(chain.sampler, prior.alphas[prior.groups], prior.factors[prior.groups], [0, 1]) < 0.035
    )


def test_topics_in_every_lane_and_vector_are_drawn_rightly():
    random = np.random.default_rng(0)
    alphas, factors, among = random.uniform(0.2, 2, (2, 40)), np.zeros((2, 40)), [0, 15, 17, 39]
    factors[:, among] = random.uniform(0.5, 2, (2, 4))
    sampler = Sampler(corpus_of([[1, 1], [1, 0]]), 40, BETA, seed=0)
    sampler.set_prior(np.arange(2), alphas, factors)
    assert distance_from_posterior(sampler, alphas, factors, among) < 0.035


@pytest.mark.parametrize("topics", [5, 100])
def test_each_slot_of_a_full_batch_draws_by_its_own_weights(topics):
    # With a huge beta the words do not matter, so a document of one token draws by its alphas alone.
    alphas, sweeps = np.random.default_rng(0).uniform(0.05, 1, (TILE, topics)) ** 2, 10_000
    sampler = Sampler(corpus_of(np.eye(TILE)), topics, beta=1e5, seed=0)
    sampler.set_prior(np.arange(TILE), alphas, np.ones_like(alphas))
    assert sampler.layout.batch_sizes[0] == TILE
    seen = np.zeros_like(alphas)
    for _ in range(sweeps):
        sampler.sweep()
        seen += sampler.by_document
    assert chisquare(seen, sweeps * alphas / alphas.sum(axis=1, keepdims=True), axis=1).pvalue.min() > 1e-4


@pytest.mark.parametrize("threads", [1, 3])
def test_no_batch_has_a_word_or_a_document_twice(threads):
    counts = np.random.default_rng(0).poisson(8 / np.arange(1, 31), (70, 30))
    sampler = Sampler(corpus_of(counts), 3, BETA, 0, threads)
    (documents, words), sizes = tokens_of(sampler), sampler.layout.batch_sizes
    batches = np.repeat(np.arange(len(sizes)), sizes)
    assert len(batches) == counts.sum() and set(sampler.layout.starts.ravel()) <= {*batches, len(batches)}
    for members in (documents, words):
        assert len(set(zip(batches, members, strict=True))) == len(batches)


@pytest.mark.parametrize(("threads", "topics"), [(1, 3), (2, 16), (3, 37), (8, 100), (2, 150)])
def test_the_tallies_stay_true_to_the_tokens(threads, topics):
    counts = np.random.default_rng(threads).poisson(0.4, (151, 30))
    chain = Chain(corpus_of(counts), AnalysisOptions(topics=topics, threads=threads, iterations=25, beta=BETA))
    chain.run()
    sampler, (documents, words) = chain.sampler, tokens_of(chain.sampler)
    pairs = [(documents, words), (documents, sampler.counts.topics), (words, sampler.counts.topics)]
    for pair, table in zip(pairs, [counts, sampler.by_document, sampler.by_word], strict=True):
        assert (csr_array((np.ones(len(words)), pair), shape=table.shape).toarray() == table).all()
    joint = log_joint(sampler.counts.topics, documents, words, chain.prior.alphas[chain.prior.groups])
    assert chain.trace[-1].log_likelihood == pytest.approx(joint / len(words))


@pytest.mark.parametrize("threads", [2, 3, 8])
def test_threads_of_one_round_share_no_document(threads, monkeypatch):
    monkeypatch.setattr("topicwire.analysis.gibbs.sampler._ROUND_WORK", 3000)
    sampler = Sampler(corpus_of(np.random.default_rng(0).poisson(0.4, (301, 30))), 3, BETA, 0, threads)
    visits = np.zeros(302, int)
    for tasks in sampler._rounds:
        rows = [sampler.layout.tiles[shard, first:end:step].ravel() for shard, first, end, step in tasks]
        in_round = np.bincount(np.concatenate(rows), minlength=302)
        assert in_round[:-1].max() <= 1
        visits += in_round
    assert len(sampler._rounds) > threads and set(visits[:-1]) == {threads}
