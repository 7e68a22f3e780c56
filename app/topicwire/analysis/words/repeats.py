"""Boilerplate and copies. A topic model takes any text that recurs for a theme, so both are kept from it.

A sentence is *boilerplate* if many documents have it that are about something else. Those are its *witnesses*: they
have words of their own, and few of these are in their recurring sentences. So "Sign up for our newsletter" goes, while
a wire story stays even if fifty papers print it, since their headlines use its words. A title is never boilerplate.

A document is a *copy* if nearly all of it is in sentences that one earlier document had first.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from topicwire.analysis.corpus import RARE_UP_TO_DOCUMENTS
from topicwire.analysis.words.texts import Texts

# So a sentence whose hash is stored is never a rare one.
_FEWEST_WITNESSES = RARE_UP_TO_DOCUMENTS + 1
_FEWEST_OWN_WORDS = 3
_SAME_STORY_SHARE = 0.4
_COPIED_SHARE = 0.8
_SHORTEST_COPY = 10


def find_boilerplate(texts: Texts) -> NDArray[np.int64]:
    """The hashes of the sentences that are boilerplate."""
    hashes, sentences = np.unique(texts.hashes, return_inverse=True)
    uses = csr_array((~texts.in_title, (sentences, texts.rows)), shape=(len(hashes), texts.documents))
    recurs = (uses @ np.ones(texts.documents, np.int32) >= _FEWEST_WITNESSES)[sentences] & ~texts.in_title
    own, recurring = (texts.only(part).counts().astype(np.bool_) for part in (~recurs, recurs))
    own_words, shared_words = np.diff(own.indptr), np.diff(own.multiply(recurring).indptr)
    is_witness = (own_words >= _FEWEST_OWN_WORDS) & (shared_words < _SAME_STORY_SHARE * own_words)
    return np.asarray(hashes[uses @ is_witness.astype(np.int32) >= _FEWEST_WITNESSES])


def without_boilerplate(texts: Texts, boilerplate: NDArray[np.int64]) -> Texts:
    return texts.only(texts.in_title | ~np.isin(texts.hashes, boilerplate))


def find_originals(texts: Texts) -> NDArray[np.int64]:
    """For each document, the row of the one that it is a copy of, or else its own."""
    _, firsts, sentences = np.unique(texts.hashes, return_index=True, return_inverse=True)
    shape = (texts.documents, texts.documents)
    # How many of each document's tokens are in sentences that each other document had first.
    taken = csr_array((texts.sizes, (texts.rows, texts.rows[firsts][sentences])), shape=shape).tocoo()
    lengths, originals = texts.lengths[taken.row], np.arange(texts.documents)
    is_copy = (taken.col != taken.row) & (taken.data >= _COPIED_SHARE * lengths) & (lengths >= _SHORTEST_COPY)
    for copy, original in zip(taken.row[is_copy].tolist(), taken.col[is_copy].tolist(), strict=True):
        originals[copy] = originals[original]
    return originals
