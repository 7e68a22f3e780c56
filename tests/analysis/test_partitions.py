"""The partitions' steps against hand-worked cases."""

import numpy as np
import pytest
from scipy.sparse import csr_array

from tests.analysis.test_sampler import corpus_of
from topicwire.analysis.partitions.bursty_words import bursty_terms
from topicwire.analysis.partitions.dpm import dpm_step
from topicwire.analysis.partitions.vmf import vmf_step
from topicwire.analysis.progress import SILENT

APART = np.eye(2, dtype=np.float32)


def test_a_dpm_step():
    # P(first topic | word) is 1 for the first word, and 0.5 / 1.5 for the second.
    posteriors, _ = dpm_step(csr_array(np.array([[0.5, 0.5], [0, 1]], np.float32)), APART, SILENT)
    assert posteriors == pytest.approx(np.array([[2, 1], [1, 2]]) / 3)


def test_a_vmf_step():
    posteriors, _ = vmf_step(csr_array(np.array([[0.6, 0.8], [0, 1]], np.float32)), 5, APART, SILENT)
    assert posteriors[0, 0] / posteriors[0, 1] == pytest.approx(np.exp(5 * (1 - 0.8)), rel=1e-5)


def test_a_word_that_comes_and_goes_is_burstier_than_one_that_is_always_there():
    days = np.arange(20).repeat(5)
    corpus = corpus_of(np.column_stack([np.ones(100), days < 4]), times=days * 86_400)
    assert bursty_terms(corpus, SILENT).tolist() == [1]
