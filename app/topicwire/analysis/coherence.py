"""Coherence: whether a topic's top words occur in the same documents.

Two words score their normalised pointwise mutual information,

    log(P(a, b) / (P(a) * P(b))) / -log P(a, b),

where P is the share of documents that have the words. It is 1 if they always occur together, 0 if they are independent,
and -1 if they never occur together. A topic's coherence is the mean over all pairs of its top ten words.

>>> coherence = Coherence(csr_array([[1, 1, 0], [2, 1, 0], [0, 0, 1]]))
>>> round(coherence.of(np.array([0, 1])), 3), coherence.of(np.array([0, 2]))
(1.0, -1.0)
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from topicwire.analysis.corpus import with_values

WORDS = 10


class Coherence:
    """Scores topics on one corpus. `counts` has a row for each document and a column for each term."""

    def __init__(self, counts: csr_array) -> None:
        self._uses = with_values(counts, np.ones(counts.nnz, np.bool_)).tocsc()

    def of(self, words: NDArray[np.integer]) -> float:
        uses = self._uses[:, words[:WORDS]].astype(np.int32)
        if uses.shape[1] < 2:
            return 0.0
        shares = (uses.T @ uses).toarray() / uses.shape[0]
        first, second = np.triu_indices(len(shares), 1)
        both = shares[first, second]
        with np.errstate(divide="ignore", invalid="ignore"):
            scores = np.log(both / shares[first, first] / shares[second, second]) / -np.log(both)
        return float(np.select([both == 0, both == 1], [-1, 1], scores).mean())
