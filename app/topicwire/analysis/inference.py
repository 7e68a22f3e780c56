"""The mixtures of documents that a model has not seen, and how well it predicts their words.

The topics stay fixed, with p(w | k) for each word w and topic k. A document's counts n_k are found by repeating

    n_k = the sum over its words w of  n_w * r_wk,   where r_wk is proportional to (n_k + alpha_k) * p(w | k).

This is the sampler's rule with each draw replaced by its expectation. So it needs no random numbers, takes a word once
however often it is used, and can stop as soon as the counts have settled.

Each of two topics has one word of its own, and a document uses the first word three times and the second once:

>>> model = WordModel(csr_array([[90, 0], [0, 90]]), np.array([0.5, 0.5]), beta=0.01, wording=Wording())
>>> model.mixtures(csr_array([[3, 1]])).astype(float).round(2).tolist()
[[0.75, 0.25]]
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from topicwire.analysis.corpus import Wording, with_values
from topicwire.analysis.fitted_model import Table, as_shares
from topicwire.analysis.links import word_probabilities
from topicwire.analysis.progress import SILENT, Progress
from topicwire.domain.analysis import AnalysisError
from topicwire.text.compiled import compiled

_MOST_STEPS = 100
# A document has settled when a step moves less than this share of its tokens.
_SETTLED = 1e-3


@dataclass(frozen=True)
class WordModel:
    """`by_word` has a row for each term, with its count in each topic. `alphas` is the prior of an undated document."""

    by_word: csr_array
    alphas: NDArray[np.float64]
    beta: float
    wording: Wording

    @cached_property
    def probabilities(self) -> Table:
        """p(w | k), with a row for each term."""
        return as_shares(self.by_word.toarray().astype(np.float32) + np.float32(self.beta), axis=0)

    def mixtures(self, counts: csr_array) -> Table:
        """Each document's share of tokens in each topic. One without a word has a row of zeros."""
        return as_shares(self.topic_counts(counts))

    def topic_counts(self, counts: csr_array, progress: Progress = SILENT) -> Table:
        found = np.zeros((counts.shape[0], len(self.alphas)), np.float32)
        starts, terms = counts.indptr.astype(np.int32), counts.indices.astype(np.int32)
        uses, alphas = counts.data.astype(np.float32), self.alphas.astype(np.float32)
        for rows in progress.blocks(starts, _MOST_STEPS * len(alphas)):
            _settle(starts[rows.start : rows.stop + 1], terms, uses, self.probabilities, alphas, found[rows])
        return found

    def perplexity(self, counts: csr_array, progress: Progress = SILENT) -> float:
        """Infer each document's mixture from half of its tokens, and with it predict the other half."""
        seen, hidden = halves_of(counts)
        if not hidden.nnz:
            raise AnalysisError("perplexity needs a document with two or more words that the analysis knows")
        mixtures = as_shares(self.topic_counts(seen, progress) + self.alphas.astype(np.float32))
        return perplexity_of(hidden, mixtures, self.probabilities)


def halves_of(counts: csr_array) -> tuple[csr_array, csr_array]:
    """Each document's tokens in two random halves. The first has the odd one. The same counts give the same halves."""
    random, second = np.random.default_rng(0), np.zeros_like(counts.data)
    for start, end in zip(counts.indptr[:-1].tolist(), counts.indptr[1:].tolist(), strict=True):
        uses = counts.data[start:end].astype(np.int64)
        if len(uses):
            second[start:end] = random.multivariate_hypergeometric(uses, int(uses.sum()) // 2, method="count")
    halves = with_values(counts, counts.data - second).copy(), with_values(counts, second).copy()
    for half in halves:
        half.eliminate_zeros()
    return halves


def perplexity_of(counts: csr_array, mixtures: Table, probabilities: Table) -> float:
    """One over the geometric mean of the tokens' probabilities. Guessing among n words has a perplexity of n."""
    logs = np.log(word_probabilities(counts, mixtures, probabilities), dtype=float)
    return float(np.exp(-np.average(logs, weights=counts.data.astype(float))))


@compiled
def _settle(
    starts: NDArray[np.int32], terms: NDArray[np.int32], uses: Table, probabilities: Table, alphas: Table, found: Table
) -> None:
    """Fill in each document's counts by topic.

    The document's part of `probabilities` is copied twice, by word and by topic. Both products of a step are then sums
    of whole rows, which the compiler turns into vector instructions.
    """
    topics = len(alphas)
    weights, sums = np.empty(topics, np.float32), np.empty(topics, np.float32)
    for row in range(len(found)):
        first, size, counts = starts[row], starts[row + 1] - starts[row], found[row]
        by_word, by_topic = np.empty((size, topics), np.float32), np.empty((topics, size), np.float32)
        totals, length = np.empty(size, np.float32), 0.0
        for word in range(size):
            length += uses[first + word]
            for k in range(topics):
                by_word[word, k] = by_topic[k, word] = probabilities[terms[first + word], k]
        for k in range(topics):
            counts[k] = length / topics
        for _ in range(_MOST_STEPS):
            for word in range(size):
                totals[word] = 0
            for k in range(topics):
                weight = counts[k] + alphas[k]
                weights[k], sums[k] = weight, 0
                for word in range(size):
                    totals[word] += weight * by_topic[k, word]
            for word in range(size):
                weight = uses[first + word] / totals[word]
                for k in range(topics):
                    sums[k] += weight * by_word[word, k]
            moved = 0.0
            for k in range(topics):
                moved += abs(weights[k] * sums[k] - counts[k])
                counts[k] = weights[k] * sums[k]
            if moved <= _SETTLED * length:
                break
