"""How likely a sample of topics is. HypLDA and LYNDA choose their alphas to make it likeliest.

Document j has n_j tokens, and n_jk of them are in topic k. Section 2 of the LYNDA paper gives the likelihood as

    the product over j of  Γ(A_j) / Γ(A_j + n_j)  *  the product over k of  Γ(alpha_jk + n_jk) / Γ(alpha_jk),

where A_j is the sum of j's alphas. Γ(alpha + n) / Γ(alpha) is alpha * (alpha + 1) * ... * (alpha + n - 1). So a
document contributes the factor alpha + i exactly if its count is over i. For a group of documents with the same alphas,
we only need to know how many counts are over 0, over 1, and so on. We call these numbers the *tails*. Once they are
counted, trying other alphas takes no work for each document.

With alphas of 1 and 1, two tokens are both in the first topic with probability 1/2 * 2/3:

>>> likelihood = CountLikelihood(np.array([[2, 0]], np.float32), np.array([0]), 1)
>>> float(np.exp(likelihood.log_with_gradient(np.ones((1, 2)))[0]).round(3))
0.333
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

from topicwire.analysis.fitted_model import Table
from topicwire.text.compiled import compiled

Reals = NDArray[np.float64]


class CountLikelihood:
    """`counts` has each document's tokens by topic. Documents with the same number in `groups` share their alphas."""

    def __init__(self, counts: Table, groups: NDArray[np.int64], group_count: int) -> None:
        self._cells = _tails(counts, groups, group_count)
        self._sums = _tails(counts.sum(axis=1, keepdims=True), groups, group_count)

    def log_with_gradient(self, alphas: Reals) -> tuple[float, Reals]:
        """The log-likelihood, and its derivative by each alpha. `alphas` has a row for each group."""
        gain, slopes = _log_rising(*self._cells, alphas.ravel())
        loss, sum_slopes = _log_rising(*self._sums, alphas.sum(axis=1))
        return gain - loss, slopes.reshape(alphas.shape) - sum_slopes[:, None]


def word_likelihood(by_word: Table, beta: float) -> float:
    """Log p(words | topics), with the topics' word distributions integrated out."""
    (cells, totals), prior_mass = _tally(by_word), len(by_word) * beta
    counts = np.flatnonzero(cells)
    gain = (cells[counts] * (gammaln(counts + beta) - gammaln(beta))).sum()
    return float(gain - (gammaln(totals + prior_mass) - gammaln(prior_mass)).sum())


@compiled
def _tally(by_word: Table) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """How many cells hold each count above 0, and each column's total."""
    cells, totals = np.zeros(64, np.int64), np.zeros(by_word.shape[1], np.int64)
    filled = np.empty(by_word.shape[1], np.int64)
    for row in range(len(by_word)):
        size, highest = 0, np.int64(0)
        # Most cells are 0. Listing the others first avoids a branch that would be hard to predict.
        for k in range(len(totals)):
            filled[np.uint64(size)] = k
            size += by_word[row, k] > 0
        for place in range(size):
            highest = max(highest, np.int64(by_word[row, filled[place]]))
        if highest >= len(cells):
            cells = np.concatenate((cells, np.zeros(highest, np.int64)))
        for place in range(size):
            count = np.int64(by_word[row, filled[place]])
            cells[count] += 1
            totals[filled[place]] += count
    return cells, totals


@compiled
def _tails(counts: Table, groups: NDArray[np.int64], group_count: int) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    """The tails of each cell, which is one group and one column of `counts`.

    Returns `starts` and `tails`. `tails[starts[cell] + 1 + i]` is how many of the cell's counts are over i.
    """
    rows, columns = counts.shape
    highest = np.zeros(group_count * columns + 1, np.int64)
    for row in range(rows):
        for k in range(columns):
            after = np.uint64(groups[row] * columns + k + 1)
            highest[after] = max(highest[after], np.int64(counts[row, k]))
    # Each cell has one more place, for its counts of 0. That avoids a branch that would be hard to predict.
    starts = np.cumsum(highest + 1) - 1
    tails = np.zeros(starts[-1], np.int32)
    for row in range(rows):
        for k in range(columns):
            tails[np.uint64(starts[np.uint64(groups[row] * columns + k)] + np.int64(counts[row, k]))] += 1
    for cell in range(len(starts) - 1):
        for place in range(starts[cell + 1] - 1, starts[cell], -1):
            tails[place - 1] += tails[place]
    return starts, tails


@compiled
def _log_rising(starts: NDArray[np.int64], tails: NDArray[np.int32], alphas: Reals) -> tuple[float, Reals]:
    """The sum of log(Γ(alpha + n) / Γ(alpha)) over all counts n, and its derivative by each cell's alpha."""
    total, slopes = 0.0, np.zeros(len(alphas))
    for cell, alpha in enumerate(alphas):
        product, slope, above = 1.0, 0.0, tails[starts[cell] + 1 : starts[cell + 1]]
        for i, tail in enumerate(above):
            slope += tail / (alpha + i)
            product *= alpha + i
            # Equal tails in a row need only one logarithm, that of their product.
            if i + 1 == len(above) or above[i + 1] != tail or product > 1e200:
                total += tail * np.log(product)
                product = 1.0
        slopes[cell] = slope
    return total, slopes
