"""Products of sparse document vectors and dense tables. They run in blocks, to report progress in between."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from topicwire.analysis.fitted_model import Table
from topicwire.analysis.progress import Progress
from topicwire.text.compiled import compiled


def project(vectors: csr_array, by_word: Table, progress: Progress) -> Table:
    """`vectors @ by_word`: the dot product of each document with each topic."""
    by_word = np.ascontiguousarray(by_word)
    return np.vstack([vectors[rows] @ by_word for rows in progress.blocks(vectors.indptr, by_word.shape[1])])


def pool(vectors: csr_array, memberships: Table, progress: Progress) -> Table:
    """`vectors.T @ memberships`: a column for each topic, with the weighted sum of its documents."""
    sums = np.zeros((vectors.shape[1], memberships.shape[1]), np.float32)
    for rows in progress.blocks(vectors.indptr, sums.shape[1]):
        _pool(vectors.indptr[rows.start : rows.stop + 1], vectors.indices, vectors.data, memberships[rows], sums)
    return sums


def unit_columns(sums: Table) -> Table:
    return np.asarray(sums / np.maximum(np.linalg.norm(sums, axis=0), 1e-12), np.float32)


def one_hot(topic_of: NDArray[np.int64], topics: int) -> Table:
    return np.asarray(topic_of[:, None] == np.arange(topics), np.float32)


@compiled
def _pool(starts: NDArray[np.int32], terms: NDArray[np.int32], values: Table, memberships: Table, sums: Table) -> None:
    """Add each document's entries to `sums`, weighted by its memberships. `starts` and `terms` locate the entries."""
    for row in range(len(memberships)):
        for entry in range(starts[row], starts[row + 1]):
            target, value, weights = sums[terms[entry]], values[entry], memberships[row]
            for k in range(len(weights)):
                target[k] += value * weights[k]
