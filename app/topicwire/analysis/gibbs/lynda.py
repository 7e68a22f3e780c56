"""LYNDA (section 2 of Masada et al., 2009): LDA in which each topic's alpha rises and falls with time.

For a document of time t, on an axis from 0 to 1, the alpha of topic k is a Gaussian *bump*:

    alpha_k(t) = zeta_k * exp(-(t - m_k)² / (2 s_k²))

So documents of similar times prefer the same topics. The centres m_k are fixed and evenly spaced. The heights zeta_k
and widths s_k are fitted like HypLDA's alphas. With two topics, the first starts out early and the second late:

>>> prior = LyndaPrior(TimeAxis(np.array([0.0, 5.0, 10.0]), compress_gaps=False), topics=2, alpha=0.5)
>>> prior.alphas[prior.groups].round(2).tolist()
[[0.5, 0.0], [0.07, 0.07], [0.0, 0.5]]

Chance decides in which topic a theme first appears, and the sampler never swaps two whole topics. A theme could then
keep a centre far from its own time. So early in a run we reassign the centres to the topics that they fit best. This
only renumbers the topics, so the model is still the paper's.
"""

import numpy as np
from scipy.optimize import linear_sum_assignment

from topicwire.analysis.fitted_model import Table, as_shares
from topicwire.analysis.gibbs.lda import LOG_ALPHA_RANGE, FittedPrior
from topicwire.analysis.gibbs.likelihood import CountLikelihood, Reals
from topicwire.analysis.gibbs.time_axis import STEPS, TimeAxis
from topicwire.analysis.progress import Progress
from topicwire.domain.analysis import TopicPrior

# Far from its centre a bump underflows, and a topic with an alpha of 0 could never return there.
_LEAST_ALPHA = 1e-5
# Gives an empty topic a flat trend.
_LEAST_SHARE = 1e-5
# Narrow, so that a theme tends to appear in a topic whose centre is near its time. A lasting theme then widens it.
_FIRST_WIDTH = 0.25
_LOG_WIDTH_RANGE = np.log([0.5 / STEPS, 10])
# The refits, counting from 1, before which the centres are reassigned.
_REASSIGNED_AT = (1, 2, 4, 8, 16)


class LyndaPrior(FittedPrior):
    """`logs` holds log zeta and log s. An undated document has the mean of the dated ones' alphas."""

    def __init__(self, axis: TimeAxis, topics: int, alpha: float) -> None:
        super().__init__(len(axis.groups), topics, alpha)
        self._axis, self.groups = axis, axis.groups
        self._centres = np.linspace(0, 1, topics) if topics > 1 else np.array([0.5])
        self._squared_distances = (axis.positions[:, None] - self._centres) ** 2
        self._refits = 0
        self._dated_shares = axis.sizes[:, None] / axis.sizes.sum()
        self._ranges = np.array([LOG_ALPHA_RANGE, _LOG_WIDTH_RANGE])
        self.logs = np.log([[alpha] * topics, [_FIRST_WIDTH] * topics])
        self.alphas = self.alphas_at(self.logs)
        self.factors = np.ones_like(self.alphas)

    def refit(self, counts: Table, likelihood: CountLikelihood, progress: Progress) -> None:
        self._refits += 1
        if self._refits in _REASSIGNED_AT:
            self._reassign_centres(counts)
        super().refit(counts, likelihood, progress)

    def alphas_at(self, logs: Reals) -> Reals:
        dated = self._bumps(logs) + _LEAST_ALPHA
        return np.vstack([dated, (self._dated_shares * dated).sum(axis=0)])

    def objective(self, logs: Reals, likelihood: CountLikelihood) -> tuple[float, Reals]:
        """The log-likelihood, and its gradient by log zeta and log s, by the chain rule."""
        value, slopes = likelihood.log_with_gradient(self.alphas_at(logs))
        by_height = (slopes[:-1] + self._dated_shares * slopes[-1]) * self._bumps(logs)
        by_width = (by_height * self._squared_distances).sum(axis=0) * np.exp(-2 * logs[1])
        return value, np.array([by_height.sum(axis=0), by_width])

    def describe(self) -> list[TopicPrior]:
        heights, widths = np.exp(self.logs).tolist()
        return [
            TopicPrior("gaussian", {"height": height, "centre": centre, "width": width}, self._axis.moment_at(centre))
            for height, centre, width in zip(heights, self._centres.tolist(), widths, strict=True)
        ]

    def _reassign_centres(self, counts: Table) -> None:
        """Match topics to centres one to one, so that Gaussians at the centres fit the topics' trends best.

        A match costs the topic's tokens times the log of its variance around the centre. So a large, brief topic has
        the strongest claim to the centre nearest to it.
        """
        tokens = self._axis.members @ counts
        trends = as_shares(as_shares(tokens) + _LEAST_SHARE, axis=0)
        variances = trends.T @ self._squared_distances + 1 / STEPS**2
        topics, assigned = linear_sum_assignment(tokens.sum(axis=0)[:, None] * np.log(variances))
        # A width that was fitted to another centre is a poor start.
        self.logs[1] = np.where(assigned == topics, self.logs[1], np.log(variances[topics, assigned]) / 2)
        self._centres, self._squared_distances = self._centres[assigned], self._squared_distances[:, assigned]

    def _bumps(self, logs: Reals) -> Reals:
        return np.asarray(np.exp(logs[0] - self._squared_distances / 2 * np.exp(-2 * logs[1])))
