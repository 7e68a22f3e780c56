"""Chooses the number of topics (section 6.2.1 of the DPM paper).

More topics always fit the documents better, but after some number they add little. That number is the *knee* of the
curve of fit against topics. We draw the curve with a few steps of k-means on a sample, for up to 24 numbers of topics.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from topicwire.analysis.partitions.spk import choose_seeds, k_means, sample_of
from topicwire.analysis.progress import Progress

_SAMPLE = 4000
_TRIED = 24
_STEPS = 5


def topics_at_knee(vectors: csr_array, most: int, random: np.random.Generator, progress: Progress) -> int:
    sample = sample_of(vectors, _SAMPLE, random)
    seeds = choose_seeds(sample, most, random, progress.at(0))
    tried = np.unique(np.geomspace(1, most, _TRIED).round().astype(int))
    # The mean squared distance between unit vectors is 2 - 2 cos, so its knee is the cosine's.
    cosines = [k_means(sample, seeds[:k], _STEPS, progress.at(k / most))[1][-1] for k in tried]
    return knee(tried, np.array(cosines))


def knee(counts: NDArray[np.int64], gains: NDArray[np.float64]) -> int:
    """The point that lies furthest above the line between the curve's ends.

    >>> knee(np.array([1, 2, 3, 5, 9]), np.array([0.2, 0.5, 0.7, 0.75, 0.8]))
    3
    """
    heights = gains - np.interp(counts, counts[[0, -1]], gains[[0, -1]])
    return int(counts[heights.round(4).argmax()])
