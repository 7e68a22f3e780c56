"""The background against which cosines are judged: the mean vector of each language.

Raw cosines mean little. One encoder gives unrelated texts 0.1 and another 0.8, and most put two texts nearer just for
being in one language. Both faults are a common part of the vectors. So each language has an *offset*, the mean of its
vectors, and a vector is *centred* by taking that away. Cosines of unrelated texts then lie around 0 for any encoder.

A language with few documents borrows the mean of the whole stream. A new stream borrows the mean of the encoder's
reference texts. A large story must not become the background, so a topic's nth document counts only 1/n.
"""

import numpy as np
from numpy.typing import NDArray

from topicwire.detection.state.arrays import Records, grown
from topicwire.text.compiled import compiled
from topicwire.text.embedding import Packed

Floats = NDArray[np.float32]
Sums = NDArray[np.int64]

# Of one vector. `scale` gives it unit length, and is 0 if there is none. `weight` is its part in the background.
MARK = np.dtype([("scale", "<f4"), ("language", "<i4"), ("weight", "<i4")])
# The weight of a topic's first document.
WHOLE = 256
# Sums are whole numbers, in this unit, so that taking a vector out leaves exactly nothing of it.
_UNIT = 2.0**14
_BORROWED_DOCUMENTS = 5


class Background:
    """`offsets` has a row for each language, numbered from 1. Number 0 stands for the whole stream."""

    def __init__(self, dimensions: int, references: Packed, languages: list[str]) -> None:
        self.languages = {language: number for number, language in enumerate(languages, 1)}
        shape = len(languages) + 1, dimensions
        self.offsets: Floats = np.zeros(shape, np.float32)
        self._sums: Sums = np.zeros(shape, np.int64)
        self._weights: Sums = np.zeros(shape[0], np.int64)
        vectors = references.reshape(-1, dimensions)
        marks = np.array([(scale_of(vector), 0, WHOLE) for vector in vectors], MARK)
        self.count(vectors, marks, np.arange(len(marks), dtype=np.int32))

    @property
    def stories(self) -> float:
        """About how many different stories it is made of."""
        return float(self._weights[0] / WHOLE)

    @property
    def mixture(self) -> float:
        """The share of it that is not in its largest language."""
        weights: list[int] = self._weights[1:].tolist()
        return 1 - max(weights) / sum(weights) if any(weights) else 0.0

    def number_of(self, language: str) -> int:
        """A new language gets the next number."""
        number = self.languages.setdefault(language, len(self.languages) + 1)
        if number == len(self.offsets):
            self._sums, self._weights = grown(self._sums, number + 1), grown(self._weights, number + 1)
            self.offsets = np.concatenate([self.offsets, self.offsets[:1]])
        return number

    def count(self, vectors: Packed, marks: Records, rows: NDArray[np.int32], sign: int = 1) -> None:
        """Add these rows' vectors, or with a `sign` of -1 take them out."""
        _count(self._sums, self._weights, self.offsets, vectors, marks, rows, sign)


@compiled
def scale_of(vector: Packed) -> np.float32:
    squares = np.int32(0)
    for number in vector:
        squares += np.int32(number) * np.int32(number)
    return np.float32(1 / np.sqrt(squares))


@compiled
def centre(out: Floats, vector: Packed, scale: np.float32, offset: Floats) -> np.float32:
    """Write the centred vector. Returns the factor that gives it unit length."""
    for i in range(len(out)):
        out[i] = np.float32(vector[i]) * scale - offset[i]
    # The small addition keeps a vector that equals its offset from being blown up into noise.
    return np.float32(1 / np.sqrt(np.dot(out, out) + 1e-3))


@compiled
def _count(
    sums: Sums, weights: Sums, offsets: Floats, vectors: Packed, marks: Records, rows: NDArray[np.int32], sign: int
) -> None:
    for row in rows:
        mark, vector = marks[row], vectors[row]
        weight, language = sign * mark["weight"], mark["language"]
        factor = weight * np.int64(mark["scale"] * _UNIT * 127)
        for number in range(0, language + 1, max(language, 1)):  # The whole stream, and the language.
            weights[number] += weight
            total = sums[number]
            for i in range(len(vector)):
                total[i] += factor * vector[i]
    for number in range(len(weights)):
        borrowed = _BORROWED_DOCUMENTS * WHOLE * (number > 0)
        whole = max(weights[number] + borrowed, 1)
        own, lent = np.float32(1 / (whole * _UNIT * 127)), np.float32(borrowed / whole)
        offset, total, common = offsets[number], sums[number], offsets[0].copy()
        for i in range(len(offset)):
            offset[i] = np.float32(total[i]) * own + common[i] * lent
