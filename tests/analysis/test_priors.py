"""The priors against their formulas, and their gradients against finite differences."""

import numpy as np
import pytest
from scipy.stats import beta

from tests.analysis.test_sampler import log_dirichlet_multinomial
from topicwire.analysis.gibbs.lda import FittedPrior
from topicwire.analysis.gibbs.likelihood import CountLikelihood
from topicwire.analysis.gibbs.lynda import LyndaPrior
from topicwire.analysis.gibbs.time_axis import TimeAxis
from topicwire.analysis.gibbs.tot import TotPrior
from topicwire.analysis.progress import SILENT

# The last document is undated.
AXIS = TimeAxis(np.append(np.arange(33.0).repeat(3), np.nan), compress_gaps=False)


def refitted(prior, counts):
    counts = counts.astype(np.float32)
    prior.refit(counts, CountLikelihood(counts, prior.groups, len(prior.alphas)), SILENT)
    return prior


@pytest.mark.parametrize("model", ["hyplda", "lynda"])
@pytest.mark.parametrize("topics", [2, 5])
def test_the_objective_is_the_likelihood_and_the_gradient_its_slope(model, topics):
    random = np.random.default_rng(topics)
    prior = LyndaPrior(AXIS, topics, 0.5) if model == "lynda" else FittedPrior(100, topics, 0.5)
    counts = random.negative_binomial(0.5, 0.1, (100, topics)).astype(np.float32)
    likelihood, logs = (
        CountLikelihood(counts, prior.groups, len(prior.alphas)),
        random.normal(-1, 0.5, prior.logs.shape),
    )
    value, gradient = prior.objective(logs, likelihood)
    alphas = prior.alphas_at(logs)[prior.groups]
    assert value == pytest.approx(sum(map(log_dirichlet_multinomial, counts.tolist(), alphas)))
    steps = 1e-5 * np.eye(logs.size).reshape(-1, *logs.shape)
    rises = [
        prior.objective(logs + step, likelihood)[0] - prior.objective(logs - step, likelihood)[0] for step in steps
    ]
    assert gradient.ravel() == pytest.approx(np.array(rises) / 2e-5, rel=1e-5, abs=1e-5)


def test_lynda_recovers_planted_bumps_in_any_order():
    random, centres, widths = np.random.default_rng(0), np.array([0.5, 1, 0]), np.array([0.2, 0.3, 0.4])
    alphas = 2 * np.exp(-((AXIS.positions.repeat(3)[:, None] - centres) ** 2) / (2 * widths**2))
    counts = np.array([random.multinomial(200, random.dirichlet(row)) for row in [*alphas, alphas[0]]])
    prior = refitted(refitted(LyndaPrior(AXIS, 3, 0.5), counts), counts)
    found = [described.parameters for described in prior.describe()]
    assert [bump["centre"] for bump in found] == centres.tolist()
    assert [bump["width"] for bump in found] == pytest.approx(widths, rel=0.25)


def test_tot_recovers_a_planted_beta_and_leaves_an_empty_topic_flat():
    counts = np.zeros((100, 2))
    counts[:99, 0] = np.rint(100 * beta.pdf(AXIS.positions.repeat(3), 4, 2.5))
    prior = refitted(TotPrior(AXIS, 2, 0.5, cap=50), counts)
    shape = prior.describe()[0].parameters
    assert (shape["a"], shape["b"]) == pytest.approx((4, 2.5), rel=0.05)
    assert prior.factors[16] == pytest.approx([beta.pdf(0.5, shape["a"], shape["b"]), 1])


def test_a_long_gap_is_shortened_unless_it_is_kept():
    times = np.array([*range(60), *range(200, 260)], float)
    kept, shortened = (TimeAxis(times, compress_gaps=choice) for choice in (False, True))
    assert np.diff(kept.positions).max() > 0.5 > 0.04 > np.diff(shortened.positions).max()
