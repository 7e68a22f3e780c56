"""The errors of link detection (section 3 of the LYNDA paper).

Each document of a story is paired with every document, including itself. A pair is linked if its similarity is over a
threshold. For a story with T of the J documents,

    misses = 1 - (linked pairs within the story) / T²
    false alarms = (linked pairs with other documents) / (T * (J - T))

Both are averaged over the stories, and the cost is misses + 4.9 * false alarms. In this example the story's two
documents are unlike, so only their pairs with themselves are linked:

>>> costs = link_costs(csr_array(np.eye(3)), [["ferry"], ["ferry"], []])
>>> costs.misses, costs.false_alarms
(0.5, 0.0)
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from topicwire.evaluation.det import normalised_cost
from topicwire.evaluation.pairwise import Groups, memberships

PAPERS_THRESHOLD = 0.04
_STEPS = 200
_PAIRS_AT_ONCE = 2_000_000


@dataclass(frozen=True, slots=True)
class LinkCosts:
    """The first three are at one threshold. `min_cost` is the lowest at any multiple of 0.005: `best_threshold`."""

    misses: float
    false_alarms: float
    cost: float
    min_cost: float
    best_threshold: float


def link_costs(vectors: csr_array, stories: Groups, threshold: float = PAPERS_THRESHOLD) -> LinkCosts | None:
    """A story with one document has no link to find, so it is left out. Returns None if no story is left."""
    by_word, members = vectors.T.tocsr(), memberships(stories).T.tolil().rows
    rates = [_rates(vectors, by_word, rows) for rows in members if len(rows) > 1]
    if not rates:
        return None
    misses, false_alarms = np.mean(rates, axis=0)
    costs, usual = normalised_cost(misses, false_alarms), round(threshold * _STEPS)
    figures = misses[usual], false_alarms[usual], costs[usual], costs.min(), costs.argmin() / _STEPS
    return LinkCosts(*map(float, figures))


def _rates(vectors: csr_array, by_word: csr_array, rows: list[int]) -> NDArray[np.float64]:
    """One story's misses and false alarms at each threshold."""
    documents, size = vectors.shape[0], len(rows)
    linked, right, step = np.zeros(_STEPS), np.zeros(_STEPS), _PAIRS_AT_ONCE // documents + 1
    for start in range(0, size, step):
        similarities = (vectors[rows[start : start + step]] @ by_word).toarray()
        linked += _over_each_threshold(similarities)
        right += _over_each_threshold(similarities[:, rows])
    return np.array([1 - right / size**2, (linked - right) / max(size * (documents - size), 1)])


def _over_each_threshold(similarities: NDArray[np.float32]) -> NDArray[np.int64]:
    """For each threshold, how many of the similarities are over it."""
    passed = np.ceil(similarities.ravel() * _STEPS).clip(0, _STEPS).astype(np.int64)
    return np.asarray(passed.size - np.bincount(passed, minlength=_STEPS + 1).cumsum()[:-1])
