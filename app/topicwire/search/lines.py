"""A text's terms as lines, parted by how much weight the text gives them.

A report names its subject early, and again and again. So each use of a term adds to its *weight*: most in the opening
words, much in the rest of the *lead*, and a little after that. A term is *prominent* if its weight reaches a bar, which
rises slowly with the text's length. Two kinds of use add nothing. One is in a short line that is no sentence, such as
a share button or a related link. The other follows "on" or "via", as in "wrote on Facebook".

A *chunk* is whatever stands between two spaces. A table numbers the chunks that it has seen, by their hashes, and keeps
each one's terms as bytes. So Python reads only a chunk that is new, and kernels put the lines together.
"""

import secrets
import threading
from array import array
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from topicwire.search.words import MARKS, STEMLESS_MARK, terms_of
from topicwire.text.compiled import compiled

# The table is begun again when half of its cells are taken, or its terms have so many bytes.
_CELLS, _MOST_BYTES = 2**19, 8 * 1024 * 1024
_LAST_SPACE = 0x3000
_IS_SPACE = np.array([chr(point).isspace() for point in range(_LAST_SPACE + 2)])
_SPACE, _NEWLINE = ord(" "), ord("\n")
# In UTF-8 all marks have the same first byte.
_MARK_START, _STEMLESS = STEMLESS_MARK.encode()
_IS_MARK_END = np.array([chr(point) in MARKS for point in range(256)])
_STOPS = np.array([ord(sign) for sign in ".!?:\"'”’»)。！？」؟।"], np.uint32)
# In characters. A text without any long line may be wrapped, so its short lines are prose too.
_SHORT_LINE, _LONG_LINE = 120, 200
_OPENING_WORDS, _LEAD_WORDS = 10, 50
_OPENING_WEIGHT, _LEAD_WEIGHT = 4, 3
_USUAL_WORDS, _FEWEST_WORDS, _BAR_GROWTH = 500, 200, 0.25
# For a text of the usual length. `benchmarks/about_quality.py` fits it.
BAR = 4.5
_UNWEIGHED = -1.0
_BEFORE_A_MEDIUM = {"en": "on", "de": "auf", "fr": "sur", "it": "su", "nl": "op", "sv": "på", "da": "på", "nb": "på"}
_MIXER = 0x2545F4914F6CDD1D

Numbers = NDArray[np.int64]
Bytes = NDArray[np.uint8]


class Lines(NamedTuple):
    """`rest` starts with all spellings, in order. Each marked term is there once, in the first line that it fits."""

    prominent: str
    lead: str
    rest: str


class _Table:
    """A cell has a chunk's hash and its number. The terms of chunk `n` are from `bounds[n]` to `bounds[n + 1]`."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        # Secret, so that no text can be written to collide with another word.
        self._secret = secrets.token_bytes(8)
        self._begin_again(0)

    def lines(self, text: str, language: str, bar: float) -> Lines:
        seed = hash((self._secret, language))
        chunks = _chunks(np.frombuffer(f"{text}\n".encode("utf-32-le", "surrogatepass"), np.uint32), seed)
        with self._lock:
            if 2 * (len(self._bounds) + len(chunks)) > len(self._cells) or len(self._terms) > _MOST_BYTES:
                self._begin_again(len(chunks))
            numbers, new = _numbered(chunks, self._cells, len(self._bounds) - 1)
            try:
                for start, end in new.tolist():
                    self._terms += " ".join((*terms_of(chunk := text[start:end], language)[1], "")).encode()
                    self._hushes.append(chunk.lower() in ("via", _BEFORE_A_MEDIUM.get(language)))
                    self._bounds.append(len(self._terms))
            except BaseException:  # A kernel must never meet a number that has no terms.
                self._begin_again(0)
                raise
            counts = chunks[:, 3] > 0
            counts[1:] &= ~np.frombuffer(self._hushes, np.bool_)[numbers[:-1]]
            # No view may outlive the lock, since an array that has one cannot grow.
            lines = _joined(
                numbers, counts, np.frombuffer(self._bounds, np.int64), np.frombuffer(self._terms, np.uint8), seed, bar
            )
        return Lines(*(line[:-1].tobytes().decode() for line in lines))

    def _begin_again(self, chunks: int) -> None:
        self._cells = np.zeros((max(_CELLS, 2 << chunks.bit_length()), 2), np.int64)
        self._bounds, self._terms = array("q", [0]), bytearray()
        self._hushes = bytearray()  # For each chunk, whether the one after it has no weight.


_table = _Table()


def lines_of(text: str, language: str, bar: float = BAR) -> Lines:
    """With a bar of 0, all terms of the lead are prominent.

    >>> lines_of("Ferries sail", "en")
    Lines(prominent='§ferri ©ferries §sail', lead='', rest='ferries sail')
    """
    return _table.lines(text, language, bar)


def line_of_terms(text: str, language: str) -> str:
    """Its spellings in order, and then each marked term once.

    >>> line_of_terms("Ferries - the ferry's 2", "en")
    'ferries the ferry s 2 §ferri ©ferries §the §s'
    """
    return _table.lines(text, language, _UNWEIGHED).rest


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
    """Each chunk's start, end, hash, which is never 0, and whether it is in prose."""
    chunks = np.empty((len(points) // 2 + 1, 4), np.int64)
    count = at = line_start = longest = 0
    while at < len(points):
        start, key = at, seed
        while at < len(points) and not _IS_SPACE[min(points[at], _LAST_SPACE + 1)]:
            key, at = _mixed(key, points[at]), at + 1
        if at > start:
            chunks[count, 0], chunks[count, 1], chunks[count, 2] = start, at, key | 1
            count += 1
        if count > line_start and (at == len(points) or points[at] == _NEWLINE):
            length, last = chunks[count - 1, 1] - chunks[line_start, 0], points[chunks[count - 1, 1] - 1]
            chunks[line_start:count, 3] = length >= _SHORT_LINE or (last == _STOPS).any()
            line_start, longest = count, max(longest, length)
        at += 1
    if longest <= _LONG_LINE:
        chunks[:count, 3] = 1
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
def _joined(
    numbers: Numbers, counts: NDArray[np.bool_], bounds: Numbers, terms: Bytes, seed: int, bar: float
) -> tuple[Bytes, Bytes, Bytes]:
    """The `Lines`. Every term, here and in `terms`, ends with a space. `counts` says which chunks have weight."""
    size, cells = 0, 2
    for number in numbers:
        size += bounds[number + 1] - bounds[number]
    while cells <= size // 4:  # A marked term has four bytes or more.
        cells *= 2
    lines, lengths = np.empty((3, size), np.uint8), np.zeros(3, np.int64)
    # For each different marked term: where it starts and ends, its weight, and whether the lead has it.
    seen, marked = np.zeros((cells, 2), np.int64), np.empty((size // 4, 4), np.int64)
    length = different = words = 0
    for i, number in enumerate(numbers):
        at = bounds[number]
        while at < bounds[number + 1]:
            start, key = at, seed
            if terms[at] != _MARK_START or not _IS_MARK_END[terms[at + 1]]:
                while at == start or terms[at - 1] != _SPACE:
                    lines[2, length], length, at = terms[at], length + 1, at + 1
                words += counts[i]
                continue
            while at == start or terms[at - 1] != _SPACE:
                key, at = _mixed(key, terms[at]), at + 1
            cell = _cell_for(key | 1, seen)
            if seen[cell, 0] == 0:
                seen[cell, 0], seen[cell, 1] = key | 1, different
                marked[different, 0], marked[different, 1], marked[different, 2], marked[different, 3] = start, at, 0, 0
                different += 1
            if counts[i]:
                weight = _OPENING_WEIGHT if words <= _OPENING_WORDS else _LEAD_WEIGHT if words <= _LEAD_WORDS else 1
                marked[seen[cell, 1], 2] += weight
                marked[seen[cell, 1], 3] |= words <= _LEAD_WORDS
    lengths[2] = length
    least = (bar or BAR) * (max(words, _FEWEST_WORDS) / _USUAL_WORDS) ** _BAR_GROWTH
    for term in range(different):
        start, end, weight, is_in_lead = marked[term, 0], marked[term, 1], marked[term, 2], marked[term, 3]
        line = 2 if bar < 0 else 0 if weight >= least or (is_in_lead and bar == 0) else 1 if is_in_lead else 2
        if terms[start + 1] == _STEMLESS:
            start = end if line == 2 else start + 2
        for at in range(start, end):
            lines[line, lengths[line] + at - start] = terms[at]
        lengths[line] += end - start
    return lines[0, : lengths[0]], lines[1, : lengths[1]], lines[2, : lengths[2]]
