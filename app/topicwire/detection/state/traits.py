"""What is compared between two documents besides their terms: their sources, and the letters of their headlines.

Runs of three letters find what whole words miss: another ending, a compound, a name that is spelt another way, two
words that stand together. A Chinese, Japanese or Korean character says as much as two letters, so there a run has two.
"""

import re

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
# Not \W, which would also cut a Hindi or Thai word at each vowel sign.
_BETWEEN_WORDS = re.compile("[\x00-/:-@\\[-`{-\xbf\u2000-\u206f\u3000-\u3004\u3008-\u303f\uff01-\uff0f\uff1a-\uff1f]+")

# `source` is a hash, or 0 if it is not known. The first `count` of `runs` are in use, and are sorted.
TRAITS = np.dtype([("source", "<u4"), ("count", "<u2"), ("runs", "<u2", (_MOST_RUNS,))])
NO_TRAITS = np.zeros(1, TRAITS)


def traits_of(headline: str, source: str | None) -> Records:
    """One record.

    >>> [int(traits_of(headline, None)["count"][0]) for headline in ("Ferry", "FERRY, ferry!", "渡轮搁浅")]
    [5, 6, 5]
    """
    words = _BETWEEN_WORDS.sub(" ", f" {headline.casefold()} ")
    characters = np.frombuffer(bytearray(words, "utf-32-le", "replace"), np.uint32)
    return _traits(characters, xxhash.xxh32_intdigest(source.encode()) | 1 if source else 0)


@compiled
def _traits(characters: NDArray[np.uint32], source: int) -> Records:
    traits = np.zeros(1, TRAITS)
    runs, count = traits[0]["runs"], 0
    for start in range(len(characters)):
        key = width = 0
        end = start
        while width < _RUN_WIDTH and end < len(characters):
            key = (key + int(characters[end])) * 2654435761 % 2**32
            width, end = width + 1 + (characters[end] >= _FIRST_WIDE_CHARACTER), end + 1
        run = key * RUN_HASHES >> 32
        place = 0
        while place < count and runs[place] < run:
            place += 1
        if width >= _RUN_WIDTH and count < _MOST_RUNS and (place == count or runs[place] != run):
            for later in range(count, place, -1):
                runs[later] = runs[later - 1]
            runs[place], count = run, count + 1
    traits[0]["source"], traits[0]["count"] = source, count
    return traits
