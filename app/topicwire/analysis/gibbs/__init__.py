"""LDA, HypLDA, TOT and LYNDA: one collapsed Gibbs sampler under four priors.

`chain.py` runs `sampler.py`, and between sweeps it fits a prior from `lda.py`, `tot.py` or `lynda.py`.
"""
