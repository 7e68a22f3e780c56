"""Spherical k-means, SPK (section 4.1.1 of the DPM paper).

Documents are unit vectors. SPK divides them into topics so that the sum of the cosines between each document and its
topic is highest. That sum equals the total length of the topics' sums of vectors.

The paper moves every document to its nearest centroid (Eq. 1), and then updates the centroids. With sparse vectors this
stops early: a document is part of its own centroid, so that one is nearly always the nearest. We move one document at a
time instead, whenever that raises the objective (Hartigan's rule). A topic's last document never leaves it.

>>> vectors = tfidf_vectors(csr_array([[2, 1, 0, 0], [0, 0, 1, 1], [1, 1, 0, 0], [0, 0, 1, 3]]))
>>> k_means(vectors, vectors[:2], 10, Progress())[0].tolist()
[0, 1, 0, 1]
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from topicwire.analysis.corpus import document_frequencies, unit_rows, with_values
from topicwire.analysis.fitted_model import Table
from topicwire.analysis.partitions.products import one_hot, pool, project
from topicwire.analysis.progress import Progress
from topicwire.text.compiled import compiled

_SAMPLE = 3000
_TRIALS = 8
_SETTLED = 1e-4


def tfidf_vectors(counts: csr_array) -> csr_array:
    """Unit vectors in which a word weighs count * log(1 + documents / documents with the word)."""
    rarities = np.log1p(counts.shape[0] / np.maximum(document_frequencies(counts), 1)).astype(np.float32)
    return unit_rows(with_values(counts, counts.data * rarities[counts.indices]))


def sample_of(vectors: csr_array, size: int, random: np.random.Generator) -> csr_array:
    return vectors[np.sort(random.permutation(vectors.shape[0])[:size])]


def choose_seeds(vectors: csr_array, topics: int, random: np.random.Generator, progress: Progress) -> csr_array:
    """The documents that the topics start from, by greedy k-means++ on a sample.

    For each seed, draw a few documents, preferring those far from the seeds so far. Keep the one that most raises the
    sum of every document's cosine with its nearest seed.
    """
    sample = sample_of(vectors, max(_SAMPLE, 3 * topics), random)
    by_word, nearest, seeds = sample.T.tocsr(), np.zeros(sample.shape[0]), []
    for _ in range(topics):
        progress.report()
        distances = np.maximum(1 - nearest, 1e-9)
        trials = random.choice(len(nearest), _TRIALS, p=distances / distances.sum())
        covered = np.maximum((sample[trials] @ by_word).toarray(), nearest)
        best = covered.sum(axis=1).argmax()
        nearest = covered[best]
        seeds.append(trials[best])
    return sample[seeds]


def k_means(
    vectors: csr_array, seeds: csr_array, steps: int, progress: Progress
) -> tuple[NDArray[np.int64], list[float]]:
    """Each vector's topic, and the objective after each step: the mean cosine of a document and its topic."""
    topics, documents = seeds.shape[0], vectors.shape[0]
    cosines = project(vectors, seeds.T.toarray(), progress.at(0))
    # Documents that share no word with any seed take the topics in turn. Otherwise all would join the first.
    topic_of = np.where(cosines.any(axis=1), cosines.argmax(axis=1), np.arange(documents) % topics)
    sums = pool(vectors, one_hot(topic_of, topics), progress.at(0))
    squares = np.square(sums).sum(axis=0, dtype=float)
    trace = [float(np.sqrt(squares).sum() / documents)]
    while len(trace) <= steps and (len(trace) < 2 or trace[-1] - trace[-2] > _SETTLED * trace[-1]):
        for rows in progress.at(len(trace) / (steps + 1)).blocks(vectors.indptr, topics):
            _move(
                vectors.indptr[rows.start : rows.stop + 1], vectors.indices, vectors.data, topic_of[rows], sums, squares
            )
        trace.append(float(np.sqrt(squares).sum() / documents))
    return topic_of, trace[1:]


@compiled
def _move(
    starts: NDArray[np.int32],
    terms: NDArray[np.int32],
    values: Table,
    topic_of: NDArray[np.int64],
    sums: Table,
    squares: NDArray[np.float64],
) -> None:
    """Move each document to the topic where it adds the most length, and update `sums` and `squares`.

    `squares` has |s|² for each topic's sum s. Adding a unit vector d gives |s + d|² = |s|² + 2 s·d + 1, and removing it
    gives |s|² - 2 s·d + 1. So one dot product with each topic is enough.
    """
    for row, old in enumerate(topic_of):
        products = np.zeros(len(squares), np.float32)
        for entry in range(starts[row], starts[row + 1]):
            word, value = sums[terms[entry]], values[entry]
            for k in range(len(products)):
                products[k] += value * word[k]
        joined, left = squares + 2 * products + 1, max(squares[old] - 2 * products[old] + 1, 0)
        gains = np.sqrt(joined) - np.sqrt(squares)
        # What the old topic would lose, plus a margin so that a rounding error moves no document.
        gains[old] = np.sqrt(squares[old]) - np.sqrt(left) + 1e-4
        new = gains.argmax()
        if new != old and left > 0.5:
            topic_of[row], squares[old], squares[new] = new, left, joined[new]
            for entry in range(starts[row], starts[row + 1]):
                sums[terms[entry], old] -= values[entry]
                sums[terms[entry], new] += values[entry]
