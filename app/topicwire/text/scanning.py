"""Running text to tokens without making a string of each word, which would be a fifth of the detector's time."""

import secrets
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from topicwire.text.compiled import compiled
from topicwire.text.tokens import SENTENCE_BREAK, TOKEN

# Here a token is two 64-bit numbers. A cell is one cache line: a chunk's hash, its count of numbers, and those.
_CELLS = 2**17
_CELL_NUMBERS = 6
_BREAK = tuple(np.frombuffer(SENTENCE_BREAK, np.int64).tolist())
_LAST_SPACE = 0x3000
_IS_SPACE = np.array([chr(point).isspace() for point in range(_LAST_SPACE + 2)])
_NEWLINE = ord("\n")
_MIXER = 0x2545F4914F6CDD1D

Numbers = NDArray[np.int64]


class Scanner:
    """A fixed-size cache of the tokens of chunks, which are whatever stands between two spaces."""

    def __init__(self) -> None:
        self._cells = np.zeros((_CELLS, 2 + _CELL_NUMBERS), np.int64)
        # Secret, so that no text can be written to collide with another word.
        self._seed = secrets.randbits(63)

    def tokens(self, text: str, most_chunks: int, packed: Callable[[str], bytes]) -> NDArray[np.void]:
        """`packed` is asked for each chunk that is not cached. A newline counts as a chunk, and is a break."""
        points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
        numbers, misses = _scan(points, most_chunks, self._cells, self._seed)
        if len(misses):
            fresh = [packed(text[start:end]) for start, end in misses[:, :2].tolist()]
            sizes = np.array(list(map(len, fresh)))
            numbers = _fill(numbers, misses, np.frombuffer(b"".join(fresh), np.int64), sizes, self._cells)
        return np.frombuffer(numbers, TOKEN)


@compiled
def _scan(points: NDArray[np.uint32], most: int, cells: Numbers, seed: int) -> tuple[Numbers, Numbers]:
    """The cached tokens, and for each other chunk its start, end, hash and place among them."""
    chunks = _chunks(points, most, seed)
    numbers, misses = np.empty(len(chunks) * _CELL_NUMBERS, np.int64), np.empty((len(chunks), 4), np.int64)
    count = missed = 0
    for i in range(len(chunks)):
        key = chunks[i, 2]
        cell = (key >> 32) & (_CELLS - 1)
        if key == 0:
            numbers[count], numbers[count + 1] = _BREAK
            count += 2
        elif cells[cell, 0] == key:
            for j in range(_CELL_NUMBERS):
                numbers[count + j] = cells[cell, 2 + j]
            count += cells[cell, 1]
        else:
            misses[missed, 0], misses[missed, 1] = chunks[i, 0], chunks[i, 1]
            misses[missed, 2], misses[missed, 3] = key, count
            missed += 1
    return numbers[:count], misses[:missed]


@compiled
def _chunks(points: NDArray[np.uint32], most: int, seed: int) -> Numbers:
    """Each chunk's start, end and hash, which is 0 only for a newline."""
    chunks = np.empty((min(most, len(points)), 3), np.int64)
    count = at = 0
    while at < len(points) and count < most:
        start, key = at, seed
        while at < len(points) and not _IS_SPACE[min(points[at], _LAST_SPACE + 1)]:
            key = (key ^ (key >> 29) ^ points[at]) * _MIXER
            at += 1
        if at > start:
            chunks[count, 0], chunks[count, 1], chunks[count, 2] = start, at, key | 1
            count += 1
        if at < len(points) and points[at] == _NEWLINE and count < most:
            chunks[count, 0], chunks[count, 1], chunks[count, 2] = at, at, 0
            count += 1
        at += 1
    return chunks[:count]


@compiled
def _fill(cached: Numbers, misses: Numbers, fresh: Numbers, sizes: Numbers, cells: Numbers) -> Numbers:
    """Put the missed chunks' tokens in their places, and cache those that fit a cell. `sizes` are in bytes."""
    numbers = np.empty(len(cached) + len(fresh), np.int64)
    old = new = 0
    for i in range(len(misses) + 1):
        while old < (misses[i, 3] if i < len(misses) else len(cached)):
            numbers[old + new] = cached[old]
            old += 1
        if i < len(misses):
            count, cell = sizes[i] // 8, (misses[i, 2] >> 32) & (_CELLS - 1)
            for j in range(count):
                numbers[old + new + j] = fresh[new + j]
            if count <= _CELL_NUMBERS:
                cells[cell, 0], cells[cell, 1] = misses[i, 2], count
                for j in range(count):
                    cells[cell, 2 + j] = fresh[new + j]
            new += count
    return numbers
