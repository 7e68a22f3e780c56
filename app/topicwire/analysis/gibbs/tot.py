"""Topics over Time (TOT), as section 2 of the LYNDA paper gives it.

Each topic k has a Beta density on the time axis from 0 to 1. For a document of time t, LDA's probability of topic k is
multiplied by the factor

    t^(a_k - 1) * (1 - t)^(b_k - 1) / B(a_k, b_k).

a_k and b_k are fitted to the times of the topic's tokens. Without a limit they keep growing, until time alone decides
the topics and the words no longer matter. So they are capped.

The paper multiplies the parameters of all topics by one constant. We scale each topic's pair separately. With one
constant, the sharpest topic pushes the others' parameters far below 1, where a density is highest at both ends of the
axis.
"""

import numpy as np
from scipy.special import betaln

from topicwire.analysis.fitted_model import Table
from topicwire.analysis.gibbs.lda import FixedPrior
from topicwire.analysis.gibbs.likelihood import CountLikelihood, Reals
from topicwire.analysis.gibbs.time_axis import STEPS, TimeAxis
from topicwire.analysis.progress import Progress
from topicwire.domain.analysis import TopicPrior

# At exactly 0 or 1 a Beta density is zero or infinite.
_MARGIN = 0.5 / STEPS
_LEAST_FACTOR = 1e-8


class TotPrior(FixedPrior):
    """The densities are fitted by their moments. An undated document has factors of 1."""

    def __init__(self, axis: TimeAxis, topics: int, alpha: float, cap: float) -> None:
        documents, groups = len(axis.groups), len(axis.positions) + 1
        super().__init__(documents, topics, alpha)
        self._axis, self._cap, self.groups = axis, cap, axis.groups
        self._times = (_MARGIN + axis.positions * (1 - 2 * _MARGIN))[:, None]
        self._shapes: Reals = np.ones((2, topics))
        self.alphas, self.factors = np.full((groups, topics), alpha, float), np.ones((groups, topics))

    def refit(self, counts: Table, likelihood: CountLikelihood, progress: Progress) -> None:
        a, b = self._shapes = capped(shapes_by_moments(self._times, self._axis.members @ counts), self._cap)
        logs = (a - 1) * np.log(self._times) + (b - 1) * np.log1p(-self._times) - betaln(a, b)
        self.factors[:-1] = np.maximum(np.exp(logs), _LEAST_FACTOR)

    def describe(self) -> list[TopicPrior]:
        peaks = self._axis.positions[self.factors[:-1].argmax(axis=0)]
        return [
            TopicPrior("beta", {"alpha": alpha, "a": a, "b": b}, self._axis.moment_at(peak))
            for alpha, a, b, peak in zip(self.alphas[0].tolist(), *self._shapes.tolist(), peaks, strict=True)
        ]


def shapes_by_moments(times: Reals, tokens: Table) -> Reals:
    """Each topic's a and b, from the mean m and variance v of its tokens' times: (m, 1 - m) * (m * (1 - m) / v - 1).

    Every topic gets one extra token, spread evenly over time. So an empty topic has the flat density, a = b = 1.

    >>> shapes_by_moments(np.array([[0.25], [0.75]]), np.zeros((2, 1), np.float32)).round(3).tolist()
    [[1.0], [1.0]]
    """
    mass = tokens.sum(axis=0, dtype=float) + 1
    mean = ((times * tokens).sum(axis=0) + 1 / 2) / mass
    variance = ((times**2 * tokens).sum(axis=0) + 1 / 3) / mass - mean**2
    return np.asarray(np.array([mean, 1 - mean]) * (mean * (1 - mean) / variance - 1))


def capped(shapes: Reals, cap: float) -> Reals:
    """Scale each topic's a and b down until neither is over the cap. The density keeps its mean.

    >>> capped(np.array([[8.0, 1.0], [4.0, 1.5]]), 2).tolist()
    [[2.0, 1.0], [1.0, 1.5]]
    """
    return np.asarray(shapes * np.minimum(1, cap / shapes.max(axis=0)))
