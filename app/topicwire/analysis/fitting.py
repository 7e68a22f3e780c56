"""Fits any of the models to a corpus."""

import numpy as np
from scipy.sparse import csr_array

from topicwire.analysis.corpus import Corpus
from topicwire.analysis.fitted_model import FittedModel
from topicwire.analysis.gibbs.chain import Chain
from topicwire.analysis.inference import WordModel
from topicwire.analysis.partitions.partition import fit_partition
from topicwire.analysis.progress import Progress
from topicwire.domain.analysis import PARTITION_MODELS, AnalysisOptions


def fit_model(corpus: Corpus, options: AnalysisOptions, progress: Progress) -> FittedModel:
    """Copies are left out of the fit. Each then gets the topics of its original."""
    if corpus.originals is None:
        return _fit(corpus, options, progress)
    rows, places = np.unique(corpus.originals, return_inverse=True)
    return _fit(corpus.part(rows), options, progress).for_rows(places)


def word_model_of(fit: FittedModel, corpus: Corpus, options: AnalysisOptions, order: slice | list[int]) -> WordModel:
    """What is needed to place new documents, with the topics in this order."""
    return WordModel(csr_array(fit.by_word)[:, order], fit.alphas[order], options.beta, corpus.wording)


def _fit(corpus: Corpus, options: AnalysisOptions, progress: Progress) -> FittedModel:
    if options.model in PARTITION_MODELS:
        return fit_partition(corpus, options, progress)
    return Chain(corpus, options, progress.at(0)).run(progress)
