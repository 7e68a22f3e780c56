"""A Markov chain: one run of the sampler, from random topics to a fitted model.

As in section 3 of the LYNDA paper, the prior is fitted to the current counts every ten sweeps. The trace then gets the
log of p(words, topics), divided by the number of tokens.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from topicwire.analysis.corpus import Corpus
from topicwire.analysis.defaults import alpha_for, iterations_for, most_topics
from topicwire.analysis.fitted_model import FittedModel, Table, as_shares
from topicwire.analysis.gibbs.lda import FittedPrior, FixedPrior
from topicwire.analysis.gibbs.likelihood import CountLikelihood, Reals, word_likelihood
from topicwire.analysis.gibbs.lynda import LyndaPrior
from topicwire.analysis.gibbs.sampler import Sampler
from topicwire.analysis.gibbs.time_axis import TimeAxis, has_time_axis
from topicwire.analysis.gibbs.tot import TotPrior
from topicwire.analysis.progress import SILENT, Progress
from topicwire.domain.analysis import AnalysisOptions, TracePoint

# The model that each of these becomes when the documents have no dates to tell them apart.
TIMELESS = {"tot": "lda", "lynda": "hyplda"}

_REFIT_EVERY = 10
_TIMELESS_REFITS = 3
# One sample of a short document is noisy, so the mixtures are the mean of the last few.
_MOST_AVERAGED = 10


class Chain:
    def __init__(self, corpus: Corpus, options: AnalysisOptions, progress: Progress = SILENT) -> None:
        topics = most_topics(options, corpus.documents_with_words)
        self._corpus, self._options = corpus, options
        self.prior = _prior_for(corpus, options, topics)
        self.sampler = Sampler(corpus, topics, options.beta, options.seed, options.threads, progress)
        self.sampler.set_prior(self.prior.groups, self.prior.alphas, self.prior.factors)
        self.trace: list[TracePoint] = []

    def run(self, progress: Progress = SILENT) -> FittedModel:
        sweeps = iterations_for(self._options)
        averaged, counts = min(_MOST_AVERAGED, sweeps // 10 + 1), np.zeros_like(self.sampler.by_document)
        for done in self.sweeps(progress):
            if done > sweeps - averaged:
                counts += self.sampler.by_document
        counts /= averaged
        return self._fit(counts)

    def sweeps(self, progress: Progress = SILENT) -> Iterator[int]:
        """Run the sweeps. After each, yield how many are done."""
        sweeps, threads = iterations_for(self._options), self._options.threads
        with ThreadPoolExecutor(threads) as pool:
            for done in range(1, sweeps + 1):
                self.sampler.sweep(progress.part((done - 1) / sweeps, done / sweeps), pool.map if threads > 1 else map)
                if done % _REFIT_EVERY == 0 or done == sweeps:
                    self._refit(done, progress.at(done / sweeps))
                yield done

    def _refit(self, done: int, progress: Progress) -> None:
        prior, counts = self.prior, self.sampler.by_document
        progress.report()
        likelihood = CountLikelihood(counts, prior.groups, len(prior.alphas))
        prior.refit(counts, likelihood, progress)
        self.sampler.set_prior(prior.groups, prior.alphas, prior.factors)
        of_topics, _ = likelihood.log_with_gradient(prior.alphas)
        joint = of_topics + word_likelihood(self.sampler.by_word, self._options.beta)
        self.trace.append(TracePoint(done, joint / self._corpus.tokens))

    def _fit(self, counts: Table) -> FittedModel:
        prior, shares = self.prior, as_shares(counts)
        smoothed = counts + prior.alphas.astype(np.float32)[prior.groups]
        predictive = as_shares(smoothed * prior.factors.astype(np.float32)[prior.groups])
        # A short document can be all one topic by chance. Adding half the median length lowers its score the most.
        lengths = self._corpus.lengths
        typicality = counts / (lengths + np.median(lengths[lengths > 0]) / 2).astype(np.float32)[:, None]
        alphas = self._timeless_alphas()
        return FittedModel(
            shares,
            shares,
            predictive,
            typicality,
            predictive,
            self.sampler.by_word,
            alphas,
            prior.describe(),
            self.trace,
        )

    def _timeless_alphas(self) -> Reals:
        """The prior of a new document, which may lie outside the period. For LYNDA it is what HypLDA would fit."""
        prior, counts = self.prior, self.sampler.by_document
        if isinstance(prior, LyndaPrior):
            topics = self.sampler.topics
            prior = FittedPrior(len(counts), topics, alpha_for(self._options, self._corpus, topics))
            likelihood = CountLikelihood(counts, prior.groups, 1)
            for _ in range(_TIMELESS_REFITS):
                prior.refit(counts, likelihood, SILENT)
        return np.asarray(prior.alphas[0])


def _prior_for(corpus: Corpus, options: AnalysisOptions, topics: int) -> FixedPrior:
    times, alpha = corpus.catalogue.times, alpha_for(options, corpus, topics)
    if options.model in TIMELESS and has_time_axis(times):
        axis = TimeAxis(times, compress_gaps=options.compress_gaps)
        is_tot = options.model == "tot"
        return TotPrior(axis, topics, alpha, options.tot_cap) if is_tot else LyndaPrior(axis, topics, alpha)
    return (FixedPrior if options.model in ("lda", "tot") else FittedPrior)(len(times), topics, alpha)
