"""A template that shares its segment with the headline, as in "(Coast Radio) Ferry aground" or "Ferry aground #Coast".

An *affix* is a run of words with which the latest titles of an origin began, or ended. Those are its *witnesses*.
Reports of one story do that too, so the run must be a name, or be set off by a mark from a headline that can stand
alone. The less it looks like a wrapper, the more witnesses it needs.
"""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from topicwire.text.template import Outline

FEWEST_OWN_WORDS = 3

_FEWEST_WORDS, _FEWEST_WORDS_UNMARKED = 2, 3
# A headline in sentence case is told from a name by its small letters. Any other must be long.
_FEWEST_SMALL_WORDS, _FEWEST_OWN_WORDS_IN_CAPITALS = 2, 5
_OPENING_TOKENS = 60
# Proof is counted in words times witnesses.
_PROOF_OF_A_WITNESS = 3
# With so many witnesses they need not be in a row, and a short headline will do.
_HABIT = 6
# Sentences use commas, quotation marks, hyphens and the signs of amounts, so those set nothing off.
_SIGN = r"[^\w\s,;'\"‘’“”„«»‹›‚<&%$€£¥+/.!?¿¡、，。．！？「」『』《》()\[\]（）【】#@:：–—-]"
_AFTER_PREFIX = re.compile(rf"(?:{_SIGN}|[)\]）]|--|(?<=\w{{4}})\.(?=\s))(?:\s|{_SIGN})*")
# A ">" right after a word closes an angle bracket.
_BEFORE_SUFFIX = re.compile(rf"(?!(?<=\S)>){_SIGN}|[(\[（【#]|--")


class Cut(NamedTuple):
    """Where a title's own words begin or end: at which of its tokens, and at which character for a reader."""

    token: int
    character: int


class _Word(NamedTuple):
    token: int
    start: int
    end: int
    is_small: bool
    is_capital: bool
    is_in_opening: bool


def own_part(
    outline: Outline,
    segment: int,
    runs: NDArray[np.int64],
    title: NDArray[np.void],
    body: NDArray[np.void],
    forms: NDArray[np.object_],
    *,
    is_prefix: bool,
) -> Cut | None:
    """Where a segment's affix meets its own words, if it has one. `runs` are one end's, from `Findings.runs`."""
    if runs.max() < _FEWEST_WORDS:
        return None
    parts = [_words(outline, place, title, body, forms) for place in range(len(outline.spans))]
    words, cut, longest = parts[segment], None, 0
    # The headline may have a colon of its own, and go on in other segments.
    further = [word for part in (parts[segment + 1 :] if is_prefix else parts[:segment]) for word in part]
    ordered = words if is_prefix else words[::-1]
    for lengths in runs.tolist():
        proven = 0
        for length, witnesses in _witnessed(lengths):
            if not _FEWEST_WORDS <= length < len(ordered):
                continue
            affix, own = ordered[:length], ordered[length:] + further
            left, right = (affix[-1], own[0]) if is_prefix else (own[0], affix[-1])
            mark = (_AFTER_PREFIX if is_prefix else _BEFORE_SUFFIX).search(outline.title, left.end, right.start)
            if is_prefix:
                edge = _start_of_headline(outline.title, mark.end() if mark else left.end)
                if edge is None:
                    continue
            else:
                edge = len(outline.title[: mark.start()].rstrip()) if mark else None
            # Where a reader could not tell the headline from the affix, it is shown whole.
            is_clear = edge is not None and (mark is not None or _is_sentence(own))
            # A longer run must be proven by the words that it adds.
            if _is_wrapper(affix, own, length - proven, witnesses, is_marked=bool(mark), is_clear=is_clear):
                proven = length
                if length > longest:
                    shown = edge if edge and is_clear else outline.spans[segment][not is_prefix]
                    cut, longest = Cut(left.token + 1, shown), length
    return cut


def _witnessed(lengths: list[int]) -> Iterator[tuple[int, int]]:
    """Each length of run, shortest first, with its number of witnesses. `lengths` are the titles', newest first.

    >>> list(_witnessed([5, 3, 3, 0, 3]))
    [(3, 3), (5, 1)]
    """
    in_a_row = list(accumulate(lengths, min))
    for length in sorted(set(lengths) - {0}):
        anywhere = sum(other >= length for other in lengths)
        if witnesses := anywhere if anywhere >= _HABIT else sum(other >= length for other in in_a_row):
            yield length, witnesses


def _is_wrapper(
    affix: list[_Word], own: list[_Word], added: int, witnesses: int, *, is_marked: bool, is_clear: bool
) -> bool:
    capitals, small = sum(word.is_capital for word in affix), sum(word.is_small for word in affix)
    is_subject = 2 * sum(word.is_in_opening for word in affix) >= len(affix)
    if is_subject or not (is_marked or (capitals > 2 * small and len(affix) >= _FEWEST_WORDS_UNMARKED)):
        return False
    proof = added * witnesses
    if witnesses >= _HABIT and proof >= 2 * _HABIT:
        # If the rest is a short name, that is the outlet, and the run is a headline that many have copied.
        return len(own) > FEWEST_OWN_WORDS or (len(own) > 1 and any(word.is_small for word in own))
    if not is_clear or not (_is_sentence(own) or len(own) >= _FEWEST_OWN_WORDS_IN_CAPITALS):
        return False
    fewest = 3 if small or not capitals else 1 if is_marked else 2
    return witnesses >= fewest and proof >= _PROOF_OF_A_WITNESS * fewest


def _is_sentence(words: list[_Word]) -> bool:
    return len(words) >= FEWEST_OWN_WORDS and sum(word.is_small for word in words) >= _FEWEST_SMALL_WORDS


def _start_of_headline(title: str, prefix_end: int) -> int | None:
    """None if what follows only goes on with the sentence."""
    start = len(title) - len(title[prefix_end:].lstrip())
    goes_on = title[start].islower() or (start == prefix_end and title[start - 1].isalnum())
    return None if goes_on else start


def _words(
    outline: Outline, segment: int, title: NDArray[np.void], body: NDArray[np.void], forms: NDArray[np.object_]
) -> list[_Word]:
    """A segment's words but for function words. There are none if one was not written as its form is."""
    (end, span_end), opening = outline.spans[segment], set(body["key"][:_OPENING_TOKENS].tolist())
    words = []
    for token in range(outline.segments[segment]["start"], outline.segments[segment]["end"]):
        if key := int(title[token]["key"]):
            form = forms[title[token]["form"]]
            if not form or (start := outline.title.find(form, end, span_end)) < 0:
                return []
            end = start + len(form)
            words.append(_Word(token, start, end, form[0].islower(), form[0].isupper(), key in opening))
    return words
