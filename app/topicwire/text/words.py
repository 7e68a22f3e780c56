"""Cutting what stands between two spaces into words."""

import re
from collections.abc import Callable
from itertools import pairwise

from unicode_segmentation_rs import graphemes, unicode_words

# Thai, Lao, Burmese, Khmer, kana, Han and Hangul. Korean has spaces, but glues its particles to names.
_UNSPACED_RUN = re.compile(
    "([\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3\u3005"
    "\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7af\U00020000-\U0002fa1f]+)"
)
_HAS_COMBINING_MARKS_BELOW = "\u3041"
_ADDRESS = re.compile(r"(?:https?://|www\.|pic\.twitter\.com/)[!-~]*", re.IGNORECASE)
# Scraped text often loses the space between sentences: "ended.Police".
_MISSING_SPACE = re.compile(r"(?<=[a-z]{2})[.:](?=[A-Z])|_")


def is_unspaced(word: str) -> bool:
    """Whether the word is in a script in which spaces do not mark off words."""
    return not word.isascii() and _UNSPACED_RUN.match(word) is not None


def character_pairs(run: str) -> list[str]:
    """Overlapping pairs. Unlike words, they are the same wherever the run stands."""
    characters = graphemes(run, True) if run[0] < _HAS_COMBINING_MARKS_BELOW else run
    return [first + second for first, second in pairwise(characters)] or [run]


def split_words(chunk: str, cut: Callable[[str], list[str]] = character_pairs) -> list[str]:
    """Unicode words. Each run in a script without spaces is left to `cut`.

    >>> split_words("co-op's北京市")
    ['co', "op's", '北京', '京市']
    """
    chunk = _MISSING_SPACE.sub(" ", _ADDRESS.sub(" ", chunk))
    if chunk.isascii():
        return list(unicode_words(chunk))
    words: list[str] = []
    for place, part in enumerate(_UNSPACED_RUN.split(chunk)):
        words += cut(part) if place % 2 else unicode_words(part)
    return words
