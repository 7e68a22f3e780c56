"""What is compared between two documents besides their terms: their sources, and the letters of their headlines.

Runs of three letters find what whole words miss: another ending, a compound, a name that is spelt another way, two
words that stand together. A Chinese, Japanese or Korean character says as much as two letters, so there a run has two.
"""

from functools import lru_cache

import numpy as np
import xxhash
from numpy.typing import NDArray

from topicwire.detection.state.arrays import Records
from topicwire.text.compiled import compiled

# Runs are known by a hash below this. Two headlines then share a third of a run by chance.
RUN_HASHES = 2**14
_MOST_RUNS = 93
_RUN_WIDTH = 3
_FIRST_WIDE_CHARACTER = 0x2E80
# First and last of each range of characters that part words. Not all but letters and digits, which would also cut a
# Hindi or Thai word at each vowel sign.
_BETWEEN_WORDS = "\x00/:@[`{\xbf\u2000\u206f\u3000\u3004\u3008\u303f\uff01\uff0f\uff1a\uff1f"
_BETWEEN = np.array([*map(ord, _BETWEEN_WORDS)], np.uint32).reshape(-1, 2)
_SPACE = ord(" ")

# `source` is a hash, or 0 if it is not known. The first `count` of `runs` are in use, and all differ.
TRAITS = np.dtype([("source", "<u4"), ("count", "<u2"), ("runs", "<u2", (_MOST_RUNS,))])
NO_TRAITS = np.zeros(1, TRAITS)


# A document is filed right after it is judged.
@lru_cache(maxsize=1)
def traits_of(headline: str, source: str | None) -> Records:
    """One record, which must not be changed.

    >>> [int(traits_of(headline, None)["count"][0]) for headline in ("Ferry", "FERRY, ferry!", "渡轮搁浅")]
    [5, 6, 5]
    """
    characters = np.frombuffer(bytearray(f" {headline.casefold()} ", "utf-32-le", "surrogatepass"), np.uint32)
    traits = np.zeros(1, TRAITS)
    _set_traits(traits, characters, xxhash.xxh32_intdigest(source.encode()) | 1 if source else 0)
    return traits


@compiled
def _set_traits(traits: Records, characters: NDArray[np.uint32], source: int) -> None:
    runs, count, length = traits[0]["runs"], 0, _single_spaces(characters)
    is_known = np.zeros(RUN_HASHES // 32, np.uint32)
    for start in range(length):
        key = width = 0
        end = start
        while width < _RUN_WIDTH and end < length:
            key = (key + int(characters[end])) * 2654435761 & 0xFFFFFFFF
            width, end = width + 1 + (characters[end] >= _FIRST_WIDE_CHARACTER), end + 1
        run = key * RUN_HASHES >> 32
        if width >= _RUN_WIDTH and count < _MOST_RUNS and not is_known[run >> 5] >> (run & 31) & 1:
            is_known[run >> 5] |= 1 << (run & 31)
            runs[count], count = run, count + 1
    traits[0]["source"], traits[0]["count"] = source, count


@compiled
def _single_spaces(characters: NDArray[np.uint32]) -> int:
    """Put one space for all that stands between two words. Returns the new length."""
    length, was_between = 0, False
    for character in characters:
        is_between = False
        for i in range(len(_BETWEEN)):
            is_between |= (_BETWEEN[i, 0] <= character) & (character <= _BETWEEN[i, 1])
        characters[length] = _SPACE if is_between else character
        length, was_between = length + (not (is_between and was_between)), is_between
    return length
