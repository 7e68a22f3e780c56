"""An embedding: a document's meaning as a vector, which an encoder or the caller has made."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from topicwire.domain.assignment import Caveat

Packed = NDArray[np.int8]

NO_VECTOR: Packed = np.zeros(0, np.int8)
MOST_DIMENSIONS = 8192


class InvalidEmbedding(ValueError):
    """The message says what is wrong with the vector."""


class Embedding(NamedTuple):
    """A document's vector, if it has one.

    `references` are the same encoder's vectors of some unrelated texts, one after another. Where there is no vector,
    `caveat` says why the document is decided by its words alone, or `fault` why it must be refused.
    """

    vector: Packed = NO_VECTOR
    references: Packed = NO_VECTOR
    caveat: Caveat | None = None
    fault: str | None = None


NO_EMBEDDING = Embedding()


def packed(numbers: object) -> Packed:
    """A vector in one byte a number. Only its direction is kept, which is all that a cosine needs.

    >>> packed([0.5, -0.1, 0]).tolist()
    [127, -25, 0]
    """
    try:
        vector = np.asarray(numbers)
    except ValueError:  # Lists of lists.
        vector = np.asarray(None)
    # NaN arrives from JSON as null.
    if vector.ndim != 1 or vector.dtype.kind not in "fiu":
        raise InvalidEmbedding("expected a list of numbers, with no NaN or null")
    if not 2 <= len(vector) <= MOST_DIMENSIONS:
        raise InvalidEmbedding(f"has the length {len(vector):,}, but must have 2 to {MOST_DIMENSIONS:,} numbers")
    vector = vector.astype(np.float64, copy=False)
    largest = float(np.abs(vector).max())
    if not 0 < largest < np.inf:
        raise InvalidEmbedding("is all zeros" if largest == 0 else "holds NaN or infinity")
    return np.asarray(np.rint(vector / largest * 127), np.int8)
