"""LDA and HypLDA: the two priors that ignore time (section 2 of the LYNDA paper).

Latent Dirichlet allocation assumes that each document mixes topics in proportions drawn from a Dirichlet distribution.
Its parameter alpha_k acts as that many imaginary tokens of topic k in every document. LDA fixes all alphas at one
value. HypLDA fits them, so a common topic gets a larger alpha than a rare one:

>>> counts, prior = np.array([[9, 1], [7, 3], [10, 0], [4, 6]], np.float32), FittedPrior(4, 2, alpha=0.5)
>>> prior.refit(counts, CountLikelihood(counts, prior.groups, 1), Progress())
>>> bool(prior.alphas[0, 0] > 2 * prior.alphas[0, 1])
True
"""

import numpy as np
from scipy.optimize import Bounds, minimize

from topicwire.analysis.fitted_model import Table
from topicwire.analysis.gibbs.likelihood import CountLikelihood, Reals
from topicwire.analysis.progress import Progress
from topicwire.domain.analysis import TopicPrior

LOG_ALPHA_RANGE = np.log([1e-4, 100])
# A few are enough: each fit starts where the last one ended, and the counts have changed little.
_LBFGS_ITERATIONS = 8


class FixedPrior:
    """LDA's prior, and the base of the others.

    Documents with the same prior form a group. `groups` has each document's group, and `alphas` and `factors` have a
    row for each group. Here all documents are in one group.
    """

    def __init__(self, documents: int, topics: int, alpha: float) -> None:
        self.groups = np.zeros(documents, np.int64)
        self.alphas: Reals = np.full((1, topics), alpha, float)
        self.factors: Reals = np.ones((1, topics))

    def refit(self, counts: Table, likelihood: CountLikelihood, progress: Progress) -> None:
        """Fit the prior to each document's tokens by topic. LDA has nothing to fit."""

    def describe(self) -> list[TopicPrior]:
        return [TopicPrior("dirichlet", {"alpha": alpha}) for alpha in self.alphas[0].tolist()]


class FittedPrior(FixedPrior):
    """HypLDA's prior: the alphas that make the counts likeliest. L-BFGS fits their `logs`, so they stay positive."""

    def __init__(self, documents: int, topics: int, alpha: float) -> None:
        super().__init__(documents, topics, alpha)
        self.logs: Reals = np.log(self.alphas)
        self._ranges = LOG_ALPHA_RANGE[None]

    def refit(self, counts: Table, likelihood: CountLikelihood, progress: Progress) -> None:
        # The likelihood curves more sharply for a topic with more documents. Scaling that away saves most of the steps.
        scales = np.broadcast_to(np.sqrt(np.count_nonzero(counts, axis=0) + 1), self.logs.shape)

        def loss(scaled: Reals) -> tuple[float, Reals]:
            progress.report()
            value, gradient = self.objective(scaled.reshape(scales.shape) / scales, likelihood)
            return -value, -(gradient / scales).ravel()

        bounds = Bounds((self._ranges[:, :1] * scales).ravel(), (self._ranges[:, 1:] * scales).ravel())
        start = (self.logs * scales).ravel()
        found = minimize(
            loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": _LBFGS_ITERATIONS}
        )
        self.logs = found.x.reshape(scales.shape) / scales
        self.alphas = self.alphas_at(self.logs)

    def alphas_at(self, logs: Reals) -> Reals:
        return np.exp(logs)

    def objective(self, logs: Reals, likelihood: CountLikelihood) -> tuple[float, Reals]:
        """The log-likelihood of the counts, and its gradient in `logs`."""
        value, slopes = likelihood.log_with_gradient(self.alphas_at(logs))
        return value, slopes * np.exp(logs)
