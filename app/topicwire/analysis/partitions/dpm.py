"""The offline discriminative probabilistic model, DPM (section 5.1 of the DPM paper).

Each word votes for the topics whose documents use it, and a document takes the mean vote of its words. That is Eq. 7:

    P(c | d) = the sum over words x of P(c | x) * P(x | d).

P(x | d) is the word's share of the document, which Eq. 8 calls TF'. P(c | x) is the part of the word's total TF' that
lies in the documents of topic c. One step computes P(c | x) from the current memberships, and then P(c | d).

Two documents start in two topics. Both use the second word, so each moves towards the other's topic:

>>> shares = word_shares(csr_array([[1, 1], [0, 2]]))
>>> posteriors, _ = dpm_step(shares, np.eye(2, dtype=np.float32), Progress())
>>> posteriors.astype(float).round(2).tolist()
[[0.67, 0.33], [0.33, 0.67]]
"""

import numpy as np
from scipy.sparse import csr_array

from topicwire.analysis.corpus import by_entry, unit_rows, with_values
from topicwire.analysis.fitted_model import Table, as_shares
from topicwire.analysis.partitions.products import pool, project
from topicwire.analysis.progress import Progress


def word_shares(counts: csr_array) -> csr_array:
    """TF' of Eq. 8. Each row sums to 1 over the words that were kept, which supplies the paper's factor 1 / (1 - R)."""
    return with_values(counts, counts.data / by_entry(counts @ np.ones(counts.shape[1], np.int32), counts))


def dpm_vectors(shares: csr_array) -> csr_array:
    """TF' * IDF' of Eq. 8, scaled to unit length. K-means on these vectors gives the first memberships."""
    mass = shares.T @ np.ones(shares.shape[0], np.float32)
    return unit_rows(with_values(shares, shares.data / np.sqrt(mass[shares.indices])))


def dpm_step(shares: csr_array, memberships: Table, progress: Progress) -> tuple[Table, float]:
    """P(c | d) for each document, and the objective: the mean log of each document's highest P(c | d)."""
    posteriors = project(shares, as_shares(pool(shares, memberships, progress)), progress)
    return posteriors, float(np.log(posteriors.max(axis=1)).mean(dtype=float))
