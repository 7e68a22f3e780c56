"""The pairwise score of a soft partition, in which a document can have several topics (section 6.2.2 of the DPM paper).

There are two *sides*: the true classes and the model's topics. A *group* is a class or a topic. For two documents and
one side, a counts the groups that hold both, b those that hold only one, and c those that hold neither. The pair's
score is

    the weighted sum of the smaller a, smaller b and smaller c / the larger of the two sides' weighted sums of a, b and
    c.

Visiting every pair would be slow. But a, b and c depend only on how many groups each document has, and how many the two
share. So we first score all pairs as if they shared nothing, which needs only the number of documents of each *kind*:
each combination of a number of classes and a number of topics. Then we correct the score of the pairs that do share a
group.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

Groups = Sequence[Iterable[Hashable]]
Integers = NDArray[np.int64]

PAPERS_WEIGHTS = (1.0, 1.0, 0.0)
_PAIRS_AT_ONCE = 2_000_000


def pairwise_score(classes: Groups, topics: Groups, weights: tuple[float, float, float] = PAPERS_WEIGHTS) -> float:
    """The mean over all pairs of two or more documents, from 0 to 1. `weights` are those of a, b and c.

    >>> round(pairwise_score([["x", "y"], ["x", "z"]], [[1], [2]]), 3)  # (a, b) is (1, 2) and (0, 2)
    0.667
    """
    patterns = Counter(zip(map(frozenset, classes), map(frozenset, topics), strict=True))
    sides = [memberships(side) for side in zip(*patterns, strict=True)]
    repeats, sizes = np.array(list(patterns.values())), np.array([np.diff(side.indptr) for side in sides], np.int64)
    groups = max(side.shape[1] for side in sides)

    def score(both: Integers, shared: Integers | int) -> NDArray[np.float64]:
        return _score(both, shared, groups, np.array(weights))

    kinds, kind_of = np.unique(sizes, axis=1, return_inverse=True)
    counts = np.bincount(kind_of.ravel(), repeats)
    total = np.outer(counts, counts).ravel() @ score((kinds[:, :, None] + kinds[:, None]).reshape(2, -1), 0)
    for first, second, shared, pairs in _overlaps(sides, kind_of.ravel(), repeats):
        both = kinds[:, first] + kinds[:, second]
        total += pairs @ (score(both, shared) - score(both, 0))
    # The total includes each document's pair with itself.
    return float((total - repeats @ score(2 * sizes, sizes)) / (len(classes) * (len(classes) - 1)))


def memberships(groups: Groups) -> csr_array:
    """A row for each document, with a 1 in the column of each of its groups."""
    numbers: dict[Hashable, int] = {}
    rows = [[numbers.setdefault(name, len(numbers)) for name in names] for names in groups]
    columns = np.array([column for row in rows for column in row], np.int64)
    entries = (np.ones_like(columns), columns, np.cumsum([0, *map(len, rows)]))
    return csr_array(entries, shape=(len(rows), len(numbers)))


def _overlaps(
    sides: list[csr_array], kinds: Integers, repeats: Integers
) -> Iterable[tuple[Integers, Integers, Integers, Integers]]:
    """Count the pairs that share a group, in blocks.

    Yields the first document's kind, the second's kind, the groups shared on each side, and how many pairs are like
    that.
    """
    # One matrix product counts both sides, as shared classes * base + shared topics.
    base, width = int(np.diff(sides[1].indptr).max()) + 1, kinds.max() + 1
    left, right = hstack([sides[0] * base, sides[1]], "csr"), hstack(sides, "csr").T.tocsr()
    step = _PAIRS_AT_ONCE // len(kinds) + 1
    for start in range(0, len(kinds), step):
        block = (left[start : start + step] @ right).tocoo()
        first, second = block.row + start, block.col
        pairs = np.bincount(
            (block.data * width + kinds[first]) * width + kinds[second], repeats[first] * repeats[second]
        )
        keys = np.flatnonzero(pairs)
        yield keys // width % width, keys % width, np.array(np.divmod(keys // width**2, base)), pairs[keys]


def _score(both: Integers, shared: Integers | int, groups: int, weights: NDArray[np.float64]) -> NDArray[np.float64]:
    """Score pairs. `both` adds the two documents' numbers of groups. It and `shared` have a row for each side."""
    tallies = np.array(np.broadcast_arrays(shared, both - 2 * shared, groups - both + shared))
    most = np.tensordot(weights, tallies, 1).max(axis=0)
    return np.asarray(np.divide(weights @ tallies.min(axis=1), most, out=np.ones(len(most)), where=most > 0))
