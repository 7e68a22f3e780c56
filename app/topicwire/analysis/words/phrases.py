"""Phrases: words that stand together so often that they count as one.

Two neighbours are a phrase if their normalised pointwise mutual information,

    log(P(a b) / (P(a) * P(b))) / -log P(a b),

is high. It is 1 if neither occurs without the other, and 0 if they meet only by chance. Names come first: a word that
is mostly part of a name forms no other phrase, so "White House" is not cut by "House officials". Three words are a
phrase only as a name, such as "New York Times".
"""

import numpy as np
from numpy.typing import NDArray

from topicwire.analysis.words.texts import AFTER_WORD, Flags, Texts
from topicwire.analysis.words.vocabulary import Numbers

Keys = NDArray[np.int64]
Places = NDArray[np.int64]

_FEWEST_USES = 5
_LEAST_INFORMATION = 0.5
_MIXER = 0x2545F4914F6CDD1D


def find_phrases(texts: Texts, is_stopped: Flags) -> Keys:
    """The keys of the phrases. `is_stopped` marks the terms that may be in none."""
    terms, words = texts.terms, texts.vocabulary.written(texts.spellings)
    uses = np.bincount(terms, minlength=len(words))
    is_capitalised = np.array([word[:1].isupper() for word in words], np.bool_)
    is_usable = (uses >= _FEWEST_USES) & ~is_stopped
    places = _runs(texts, 2)
    left, right = terms[places], terms[places + 1]
    places = places[is_usable[left] & is_usable[right] & (left != right)]
    keys, examples, together = _distinct(texts, places, 2)
    left, right, share = terms[examples], terms[examples + 1], together / max(len(terms), 1)
    information = np.log(share * len(terms) / uses[left] * len(terms) / uses[right]) / -np.log(share)
    is_pair = (together >= _FEWEST_USES) & (information >= _LEAST_INFORMATION)
    is_name = is_pair & is_capitalised[left] & is_capitalised[right]

    in_names = np.bincount(np.append(left[is_name], right[is_name]), np.tile(together[is_name], 2), len(words))
    is_free = in_names < uses / 2
    pairs = keys[is_name | (is_pair & is_free[left] & is_free[right])]

    named = places[np.isin(_keys_at(texts, places, 2), keys[is_name])]
    triples, examples, in_a_row = _distinct(texts, named[np.isin(named + 1, named)], 3)
    first, second = (together[np.searchsorted(keys, _keys_at(texts, examples + shift, 2))] for shift in (0, 1))
    return np.append(pairs, triples[in_a_row >= np.maximum(np.minimum(first, second) / 2, _FEWEST_USES)])


def with_phrases(texts: Texts, phrases: Keys) -> Texts:
    """Each of these phrases becomes one token. Of two that overlap the longer is taken, or else the earlier."""
    spellings, is_taken = texts.spellings.copy(), np.zeros(len(texts.spellings), np.bool_)
    for length in (3, 2):
        places = _runs(texts, length)
        places = places[np.isin(_keys_at(texts, places, length), phrases)]
        places = _apart(places[~is_taken[places] & ~is_taken[places + length - 1]], length)
        tokens = places[:, None] + np.arange(length)
        is_taken[tokens], spellings[tokens] = True, -1
        spellings[places] = _numbered(texts, tokens)
    return texts.respelled(spellings)


def _runs(texts: Texts, length: int) -> Places:
    """Where so many words follow each other with nothing in between."""
    follows = texts.contexts[1:] == AFTER_WORD
    return np.flatnonzero(follows if length == 2 else follows[:-1] & follows[1:])


def _keys_at(texts: Texts, places: Places, length: int) -> Keys:
    of_terms = texts.vocabulary.keys
    keys = of_terms[texts.terms[places]]
    for shift in range(1, length):
        keys *= _MIXER
        keys += of_terms[texts.terms[places + shift]]
    return keys


def _distinct(texts: Texts, places: Places, length: int) -> tuple[Keys, Places, NDArray[np.int64]]:
    """The distinct runs among these: their keys in order, one place of each, and how often each occurs."""
    keys, firsts, counts = np.unique(_keys_at(texts, places, length), return_index=True, return_counts=True)
    return keys, places[firsts], counts


def _apart(places: Places, length: int) -> Places:
    """
    >>> _apart(np.array([0, 1, 2, 7]), 2).tolist()
    [0, 2, 7]
    """
    kept, end = [], 0
    for place in places.tolist():
        if place >= end:
            kept.append(place)
            end = place + length
    return np.array(kept, np.int64)


def _numbered(texts: Texts, tokens: Places) -> Numbers:
    """The spelling of each phrase. `tokens` has a row of places for each."""
    vocabulary = texts.vocabulary
    distinct, firsts, inverse = np.unique(texts.spellings[tokens], axis=0, return_index=True, return_inverse=True)
    keys = _keys_at(texts, tokens[firsts, 0], tokens.shape[1]).tolist()
    words = (" ".join(vocabulary.spellings[part] for part in parts) for parts in distinct.tolist())
    return np.array(list(map(vocabulary.number, keys, words)), np.int32)[inverse.ravel()]
