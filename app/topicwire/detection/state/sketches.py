"""Finds the topics whose vectors are nearest to one, at a cost that does not grow with the window.

A vector's *sketch* has a bit for the sign of each of its numbers. Near vectors differ in few bits, which a processor
counts 64 at a time. The newest rows are all compared in that way.

Older rows are found by locality-sensitive hashing (Charikar 2002). Each *band* is 12 of a sketch's bits, and chains the
rows that agree in all 12. Only rows that share a band with the vector are compared. That finds a row at a cosine of 0.9
nearly always, and one at 0.7 three times in five; a topic has a chance for each of its rows.

It is not a library's graph index, because that would answer differently after a restart, and could not forget a vector.
"""

import numpy as np
from numpy.typing import NDArray

from topicwire.detection.state.arrays import Records, grown
from topicwire.detection.state.window import NONE
from topicwire.text.compiled import compiled

Floats = NDArray[np.float32]
Bits = NDArray[np.uint64]
Numbers = NDArray[np.int32]

_BITS = 384
COMPARED_ROWS = 8192
_BANDS, _BAND_BITS = 32, 12
# Of one chain, newest first. So the search reaches back about 200,000 rows.
_MOST_CHAINED = 48
NEAREST_TOPICS = 16


class Sketches:
    """`bits` has the sketch of each of the window's rows, or zeros. The chains follow from it, so are not saved."""

    def __init__(self, bits: Bits | None = None) -> None:
        self.bits: Bits = np.zeros((0, _BITS // 64), np.uint64) if bits is None else bits
        self._newest = np.full((_BANDS, 2**_BAND_BITS), NONE, np.int32)
        self._older = np.zeros((len(self.bits), _BANDS), np.int32)
        _link(self._newest, self._older, self.bits, 0, len(self.bits))

    def put(self, row: int, vector: Floats) -> None:
        """The row must have no sketch yet."""
        if row >= len(self.bits):
            self.bits, self._older = (grown(array, row * 3 // 2 + 64) for array in (self.bits, self._older))
        _sketch(self.bits[row], vector)
        _link(self._newest, self._older, self.bits, row, row + 1)

    def search(self, rows: Records, vector: Floats, time: float, reach: float) -> tuple[Numbers, Floats]:
        """The `NEAREST_TOPICS` among rows within `reach` seconds of `time`, nearest first, and about their cosines.

        Where there are too few, the rest have a cosine of 0.
        """
        return _search(self._newest, self._older, self.bits, rows, vector, time, reach)


@compiled
def _sketch(sketch: Bits, vector: Floats) -> None:
    """A longer vector is folded onto the bits. A shorter one fills them with sums and differences of its numbers."""
    folded, length = np.zeros(_BITS, np.float32), len(vector)
    for start in range(0, length, _BITS):
        for i in range(min(_BITS, length - start)):
            folded[i] += vector[start + i]
    for i in range(length, _BITS):
        folded[i] = vector[i % length] + np.sin(i * i) * 2 * vector[(i + i // length) % length]
    for word in range(len(sketch)):
        bits = np.uint64(0)
        for bit in range(64):
            bits |= np.uint64(folded[64 * word + bit] >= 0) << np.uint64(bit)
        sketch[word] = bits


@compiled
def _is_blank(bits: Bits, row: int) -> bool:
    found = np.uint64(0)
    for word in range(bits.shape[1]):
        found |= bits[row, word]
    return bool(found == 0)


@compiled
def _band(sketch: Bits, band: int) -> int:
    key = 0
    for bit in range(band * _BAND_BITS, (band + 1) * _BAND_BITS):
        key = 2 * key + int((sketch[bit // 64] >> np.uint64(bit % 64)) & np.uint64(1))
    return key


@compiled
def _link(newest: Numbers, older: Numbers, bits: Bits, start: int, end: int) -> None:
    for row in range(start, end):
        for band in range(0 if _is_blank(bits, row) else _BANDS):
            key = _band(bits[row], band)
            # A row that gets its vector late still takes its place by age, as it would after a restart.
            newer, following = np.int64(NONE), np.int64(newest[band, key])
            while following > row:
                newer, following = following, np.int64(older[following, band])
            older[row, band] = following
            if newer == NONE:
                newest[band, key] = row
            else:
                older[newer, band] = row


@compiled
def _distance(sketch: Bits, bits: Bits, row: int) -> np.uint64:
    """In how many bits they differ. The compiler turns this well-known sum into the processor's own instruction."""
    distance = np.uint64(0)
    for place in range(len(sketch)):
        word = sketch[place] ^ bits[np.uint64(row), place]
        word -= (word >> np.uint64(1)) & np.uint64(0x5555555555555555)
        word = (word & np.uint64(0x3333333333333333)) + ((word >> np.uint64(2)) & np.uint64(0x3333333333333333))
        word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
        distance += (word * np.uint64(0x0101010101010101)) >> np.uint64(56)
    return distance


@compiled
def _insert(topics: Numbers, distances: Bits, topic: int, distance: np.uint64) -> None:
    """Keep the nearest topics in order, each once."""
    place = 0
    while place < len(topics) - 1 and topics[place] != topic:
        place += 1
    if distance < distances[place]:
        while place and distances[place - 1] > distance:
            distances[place], topics[place], place = distances[place - 1], topics[place - 1], place - 1
        distances[place], topics[place] = distance, topic


@compiled
def _search(
    newest: Numbers, older: Numbers, bits: Bits, rows: Records, vector: Floats, time: float, reach: float
) -> tuple[Numbers, Floats]:
    sketch = np.empty(bits.shape[1], np.uint64)
    _sketch(sketch, vector)
    topics, distances = np.full(NEAREST_TOPICS, NONE, np.int32), np.full(NEAREST_TOPICS, _BITS // 2, np.uint64)
    start = max(len(rows) - COMPARED_ROWS, 0)
    for row in range(min(len(rows), len(bits)) - 1, start - 1, -1):
        distance = _distance(sketch, bits, row)
        if distance < distances[-1] and not _is_blank(bits, row) and abs(rows[row]["time"] - time) <= reach:
            _insert(topics, distances, rows[row]["topic"], distance)
    for band in range(_BANDS if start else 0):
        row, count = int(newest[band, _band(sketch, band)]), 0
        while row != NONE and count < _MOST_CHAINED:
            # A dropped row is in the chains until the next start, so it must not count.
            if row < len(rows) and not _is_blank(bits, row):
                distance, count = _distance(sketch, bits, row), count + 1
                if distance < distances[-1] and abs(rows[row]["time"] - time) <= reach:
                    _insert(topics, distances, rows[row]["topic"], distance)
            row = int(older[row, band])
    cosines = np.empty(NEAREST_TOPICS, np.float32)
    for place in range(NEAREST_TOPICS):
        # The share of bits that differ is the angle's share of half a turn.
        cosines[place] = np.cos(np.pi * distances[place] / _BITS)
    return topics, cosines
