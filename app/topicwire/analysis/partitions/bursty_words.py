"""The bursty words of a period (section 5.3.2 of the DPM paper).

A word's trajectory is the share of each day's documents that use it. Its burst score is Eq. 16: the highest power
|X(k)|² in the trajectory's Fourier transform. A word that comes and goes, such as "hurricane", scores high. A word that
is always rare or always common scores low.

We leave out the constant term X(0), because it would rank "the" first. We also leave out days without documents.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from topicwire.analysis.corpus import Corpus, with_values
from topicwire.analysis.progress import Progress
from topicwire.domain.analysis import AnalysisError

_FEWEST_DAYS = 3
# The paper kept 1,473 words, 4% of all.
_KEPT_WORDS, _KEPT_SHARE = 1500, 0.04
# One mention on a day of two documents is no burst, so each day is blended with this many average documents.
_BACKGROUND_DOCUMENTS = 5


def bursty_terms(corpus: Corpus, progress: Progress) -> NDArray[np.int64]:
    """The burstiest 1,500 terms, or 4% of all if that is more. A small vocabulary keeps half of its terms."""
    scores = burst_scores(corpus, progress)
    kept = max(round(_KEPT_SHARE * len(scores)), min(_KEPT_WORDS, (len(scores) + 1) // 2))
    return np.sort(np.argsort(-scores, kind="stable")[:kept])


def burst_scores(corpus: Corpus, progress: Progress) -> NDArray[np.float64]:
    """Each term's burst score."""
    times = corpus.catalogue.times
    dated = np.flatnonzero(~np.isnan(times))
    _, days, sizes = np.unique(times[dated] // 86_400, return_inverse=True, return_counts=True)
    if len(sizes) < _FEWEST_DAYS:
        raise AnalysisError(
            f"bursty words need documents from {_FEWEST_DAYS} days or more, and these have {len(sizes)}"
        )
    members = csr_array((np.ones(len(dated), np.float32), (days, dated)), shape=(len(sizes), len(times)))
    uses = (members @ with_values(corpus.counts, np.ones(corpus.counts.nnz, np.float32))).T.tocsr()
    scores = np.zeros(len(corpus.words))
    for words in progress.blocks(np.arange(len(scores) + 1), 200 * len(sizes)):
        daily = uses[words].toarray()
        usual = daily.sum(axis=1, keepdims=True) / len(dated)
        shares = (daily + _BACKGROUND_DOCUMENTS * usual) / (sizes + _BACKGROUND_DOCUMENTS)
        scores[words] = np.abs(np.fft.rfft(shares)[:, 1:]).max(axis=1) ** 2
    return scores
