"""Many texts to tokens at once, without making a string of each word.

A *chunk* is whatever stands between two spaces. One kernel hashes the chunks of all the texts, and another looks them
up in a cache. Python is asked only for those that the cache lacks. A *plain word* has nothing but Latin, Greek or
Cyrillic letters. It is looked up without the punctuation round it, so "ferry", "(ferry)" and "ferry." are one entry.
"""

import secrets
import unicodedata
from collections.abc import Callable, Sequence
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from topicwire.text.compiled import compiled
from topicwire.text.tokens import SENTENCE_BREAK, TOKEN

PLAIN_LETTERS = "".join(
    letter
    for letter in map(chr, range(0x530))
    if letter.isalpha() and letter.lower() != letter.upper() and unicodedata.is_normalized("NFKC", letter)
)
# A sentence ends with one of the first, and any of the second may follow it.
STOPS, CLOSERS = ".!?", "\"'”’»)"

# Here a token is two 64-bit numbers. A cell is one cache line: a chunk's hash, its count of numbers, and those.
_CELLS = 2**17
_CELL_NUMBERS = 6
_BREAK = tuple(np.frombuffer(SENTENCE_BREAK, np.int64).tolist())
_MIXER = 0x2545F4914F6CDD1D
# A newline is a chunk with the hash 0, which has only a break.
_START, _END, _HASH, _ENDS_SENTENCE = range(4)
_NEWLINE = ord("\n")
# The kinds of characters, as bits. The last three are punctuation.
_SPACE, _LETTER, _OTHER, _STOP, _CLOSER, _MARK = 0, 1, 2, 4, 8, 16
_LAST_SPACE = 0x3000

Numbers = NDArray[np.int64]


def _kinds_of_characters() -> NDArray[np.uint8]:
    kinds = np.full(_LAST_SPACE + 2, _OTHER, np.uint8)
    spaces = "".join(filter(str.isspace, map(chr, range(_LAST_SPACE + 1))))
    members = {_SPACE: spaces, _LETTER: PLAIN_LETTERS, _STOP: STOPS, _CLOSER: CLOSERS, _MARK: ",:;([]‘“«"}
    for kind, characters in members.items():
        kinds[list(map(ord, characters))] = kind
    return kinds


_KINDS = _kinds_of_characters()


class Scanner:
    """A fixed-size cache of the tokens of chunks. Each chunk may be in either of two neighbouring cells."""

    def __init__(self) -> None:
        self._cells = np.zeros((_CELLS, 2 + _CELL_NUMBERS), np.int64)
        # Secret, so that no text can be written to collide with another word.
        self._seed = secrets.randbits(63)

    def tokens(
        self, texts: Sequence[str], most_chunks: int, packed: Callable[[str], bytes]
    ) -> tuple[NDArray[np.void], Numbers]:
        """The tokens of all the texts, and their bounds: those of text `i` are from `bounds[i]` to `bounds[i + 1]`.

        `packed` is asked for each chunk that is not cached. A newline counts as a chunk, and is a break.
        """
        joined = "".join(texts)
        points = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), np.uint32)
        bounds = np.array([0, *accumulate(map(len, texts))])
        chunks = _chunks(points, bounds, most_chunks, self._seed)
        cells, misses = _look_up(chunks, self._cells)
        fresh = [packed(joined[start:end]) for start, end in misses.tolist()]
        sizes = np.array(list(map(len, fresh)), np.int64)
        numbers = _gather(chunks, bounds, cells, np.frombuffer(b"".join(fresh), np.int64), sizes, self._cells)
        return np.frombuffer(numbers, TOKEN), bounds


@compiled
def _chunks(points: NDArray[np.uint32], bounds: Numbers, most: int, seed: int) -> Numbers:
    """A row for each of the first chunks of each text. `bounds` come in characters, and are changed to count chunks."""
    chunks = np.empty((min(most * len(bounds), len(points)), 4), np.int64)
    count, end = 0, bounds[0]
    for text in range(1, len(bounds)):
        at, end, full = end, bounds[text], count + most
        while at < end and count < full:
            start, key, kinds = at, seed, 0
            while at < end:
                point = points[np.uint64(at)]
                if _kind(point) == _SPACE:
                    break
                key, kinds, at = _mixed(key, point), kinds | _kind(point), at + 1
            word_start, word_end, key, ends_sentence = start, at, key | 1, False
            if kinds > _LETTER and kinds & (_LETTER | _OTHER) == _LETTER:
                first, last, word_key, is_end = _without_punctuation(points, start, at, seed)
                if word_key:
                    word_start, word_end, key, ends_sentence = first, last, word_key, is_end
            if at == start:
                key, ends_sentence, at = 0, True, at + 1
                if points[start] != _NEWLINE:
                    continue
            elif at < end and points[at] != _NEWLINE:
                at += 1
            chunks[count, _START], chunks[count, _END] = word_start, word_end
            chunks[count, _HASH], chunks[count, _ENDS_SENTENCE] = key, ends_sentence
            count += 1
        bounds[text] = count
    return chunks[:count]


@compiled
def _without_punctuation(points: NDArray[np.uint32], start: int, end: int, seed: int) -> tuple[int, int, int, bool]:
    """The start, end and hash of the plain word in a chunk, or the hash 0, and whether a sentence ends there."""
    while _kind(points[start]) != _LETTER:
        start += 1
    at, key, ends_sentence = start, seed, False
    while at < end and _kind(points[at]) == _LETTER:
        key, at = _mixed(key, points[at]), at + 1
    for after in range(at, end):
        kind = _kind(points[after])
        if kind == _LETTER:
            return start, end, 0, False
        ends_sentence = kind == _STOP or (ends_sentence and kind == _CLOSER)
    return start, at, key | 1, ends_sentence


@compiled
def _kind(point: int) -> int:
    return int(_KINDS[min(point, _LAST_SPACE + 1)])


@compiled
def _mixed(key: int, point: int) -> int:
    return (key ^ (key >> 29) ^ point) * _MIXER


@compiled
def _look_up(chunks: Numbers, cache: Numbers) -> tuple[Numbers, Numbers]:
    """Each chunk's cell or -1, and the start and end of each chunk that has none."""
    cells, misses, missed = np.empty(len(chunks), np.int64), np.empty((len(chunks), 2), np.int64), 0
    for i in range(len(chunks)):
        key = chunks[i, _HASH]
        cell = (key >> 32) & (_CELLS - 1)
        cells[i] = cell if cache[cell, 0] == key else cell ^ 1 if cache[cell ^ 1, 0] == key else -1
        if cells[i] < 0 and key != 0:
            misses[missed, 0], misses[missed, 1] = chunks[i, _START], chunks[i, _END]
            missed += 1
    return cells, misses[:missed]


@compiled
def _gather(
    chunks: Numbers, bounds: Numbers, cells: Numbers, fresh: Numbers, sizes: Numbers, cache: Numbers
) -> Numbers:
    """The chunks' tokens, from the cache or from `fresh`, whose `sizes` are in bytes. Changes `bounds` to count tokens.

    The fresh ones are cached last, since they may push out others that are still needed.
    """
    room = len(fresh) + _CELL_NUMBERS
    for i in range(len(chunks)):
        room += 2 * chunks[i, _ENDS_SENTENCE] + (cache[cells[i], 1] if cells[i] >= 0 else 0)
    numbers = np.empty(room, np.int64)
    missed = np.empty((len(sizes), 2), np.int64)
    count = end = misses = used = 0
    for text in range(1, len(bounds)):
        start, end = end, bounds[text]
        for i in range(start, end):
            if chunks[i, _HASH] != 0 and cells[i] >= 0:
                for j in range(_CELL_NUMBERS):
                    numbers[count + j] = cache[cells[i], 2 + j]
                count += cache[cells[i], 1]
            elif chunks[i, _HASH] != 0:
                missed[misses, 0], missed[misses, 1] = chunks[i, _HASH], count
                for _ in range(sizes[misses] // 8):
                    numbers[count] = fresh[used]
                    count, used = count + 1, used + 1
                misses += 1
            numbers[count], numbers[count + 1] = _BREAK
            count += 2 * chunks[i, _ENDS_SENTENCE]
        bounds[text] = count // 2
    for i in range(misses):
        key, size = missed[i, 0], sizes[i] // 8
        cell = (key >> 32) & (_CELLS - 1)
        cell ^= cache[cell, 0] != 0 and cache[cell, 0] != key
        if size <= _CELL_NUMBERS:
            cache[cell, 0], cache[cell, 1] = key, size
            for j in range(size):
                cache[cell, 2 + j] = numbers[missed[i, 1] + j]
    return numbers[:count]
