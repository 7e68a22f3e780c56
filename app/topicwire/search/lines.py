"""A text's terms as one line, without making a string of each word.

A *chunk* is whatever stands between two spaces. A table numbers the chunks that it has seen, by their hashes, and keeps
each one's terms as bytes. So Python reads only a chunk that is new, and kernels put the line together.
"""

import secrets
import threading
from array import array

import numpy as np
from numpy.typing import NDArray

from topicwire.search.words import STEM_MARK, terms_of
from topicwire.text.compiled import compiled

# The table is begun again when half of its cells are taken, or its terms have so many bytes.
_CELLS, _MOST_BYTES = 2**19, 8 * 1024 * 1024
_LAST_SPACE = 0x3000
_IS_SPACE = np.array([chr(point).isspace() for point in range(_LAST_SPACE + 2)])
_SPACE, _STEM_MARK = ord(" "), tuple(STEM_MARK.encode())
_MIXER = 0x2545F4914F6CDD1D

Numbers = NDArray[np.int64]
Bytes = NDArray[np.uint8]


class _Table:
    """A cell has a chunk's hash and its number. The terms of chunk `n` are from `bounds[n]` to `bounds[n + 1]`."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        # Secret, so that no text can be written to collide with another word.
        self._secret = secrets.token_bytes(8)
        self._begin_again(0)

    def line(self, text: str, language: str) -> str:
        seed = hash((self._secret, language))
        chunks = _chunks(np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32), seed)
        with self._lock:
            if 2 * (len(self._bounds) + len(chunks)) > len(self._cells) or len(self._terms) > _MOST_BYTES:
                self._begin_again(len(chunks))
            numbers, new = _numbered(chunks, self._cells, len(self._bounds) - 1)
            try:
                for start, end in new.tolist():
                    spellings, stems = terms_of(text[start:end], language)
                    self._terms += " ".join((*spellings, *stems, "")).encode()
                    self._bounds.append(len(self._terms))
            except BaseException:  # A kernel must never meet a number that has no terms.
                self._begin_again(0)
                raise
            line = _joined(numbers, np.frombuffer(self._bounds, np.int64), np.frombuffer(self._terms, np.uint8), seed)
        return line.tobytes().decode()

    def _begin_again(self, chunks: int) -> None:
        self._cells = np.zeros((max(_CELLS, 2 << chunks.bit_length()), 2), np.int64)
        self._bounds, self._terms = array("q", [0]), bytearray()


_table = _Table()


def line_of_terms(text: str, language: str) -> str:
    """Its spellings in order, and then each stem once.

    >>> line_of_terms("Ferries - the ferry's crew", "en")
    'ferries the ferry s crew §ferri §the §s §crew'
    """
    return _table.line(text, language)


@compiled
def _mixed(key: int, value: int) -> int:
    return (key ^ (key >> 29) ^ value) * _MIXER


@compiled
def _cell_for(key: int, cells: Numbers) -> int:
    """The one that has a key in its first column, or else a free one. Their count is a power of two."""
    cell = (key >> 32) & (len(cells) - 1)
    while cells[cell, 0] != 0 and cells[cell, 0] != key:
        cell = (cell + 1) & (len(cells) - 1)
    return cell


@compiled
def _chunks(points: NDArray[np.uint32], seed: int) -> Numbers:
    """Each chunk's start, end and hash, which is never 0."""
    chunks = np.empty((len(points) // 2 + 1, 3), np.int64)
    count = at = 0
    while at < len(points):
        start, key = at, seed
        while at < len(points) and not _IS_SPACE[min(points[at], _LAST_SPACE + 1)]:
            key, at = _mixed(key, points[at]), at + 1
        if at > start:
            chunks[count, 0], chunks[count, 1], chunks[count, 2] = start, at, key | 1
            count += 1
        at += 1
    return chunks[:count]


@compiled
def _numbered(chunks: Numbers, cells: Numbers, known: int) -> tuple[Numbers, Numbers]:
    """Each chunk's number, and the start and end of those that have just been given one."""
    numbers, new, count = np.empty(len(chunks), np.int64), np.empty((len(chunks), 2), np.int64), 0
    for i in range(len(chunks)):
        cell = _cell_for(chunks[i, 2], cells)
        if cells[cell, 0] == 0:
            cells[cell, 0], cells[cell, 1] = chunks[i, 2], known + count
            new[count, 0], new[count, 1] = chunks[i, 0], chunks[i, 1]
            count += 1
        numbers[i] = cells[cell, 1]
    return numbers, new[:count]


@compiled
def _joined(numbers: Numbers, bounds: Numbers, terms: Bytes, seed: int) -> Bytes:
    """Every term in `terms` ends with a space."""
    size, cells = 0, 2
    for number in numbers:
        size += bounds[number + 1] - bounds[number]
    while cells < size // 3:  # A stem has four bytes or more.
        cells *= 2
    line, stems, seen = np.empty(size, np.uint8), np.empty(size, np.uint8), np.zeros((cells, 1), np.int64)
    length = stems_length = 0
    for number in numbers:
        at = bounds[number]
        while at < bounds[number + 1]:
            start, key = at, seed
            is_stem = terms[at] == _STEM_MARK[0] and terms[at + 1] == _STEM_MARK[1]
            while at == start or terms[at - 1] != _SPACE:
                if is_stem:
                    stems[stems_length + at - start], key = terms[at], _mixed(key, terms[at])
                else:
                    line[length], length = terms[at], length + 1
                at += 1
            if is_stem:
                cell = _cell_for(key | 1, seen)
                stems_length += at - start if seen[cell, 0] == 0 else 0
                seen[cell, 0] = key | 1
    for at in range(stems_length):
        line[length + at] = stems[at]
    return line[: max(length + stems_length - 1, 0)]
