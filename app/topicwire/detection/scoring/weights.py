"""The weights of the features. They are a value, which an engine is given."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import orjson
from numpy.typing import NDArray

from topicwire.detection.scoring.features import DOCUMENT_FEATURES, PAIR_FEATURES
from topicwire.detection.scoring.meaning import SHIPPED_MEANING, MeaningWeights

WEIGHTS_FILE = Path(__file__).with_name("weights.json")

# As in weights.json: a weight by feature.
Table = dict[str, float]


@dataclass(frozen=True, slots=True)
class Weights:
    """`documents` has a weight for each of `DOCUMENT_FEATURES`, and `pairs` for each of `PAIR_FEATURES`."""

    documents: NDArray[np.float64]
    pairs: NDArray[np.float64]
    # Fitted apart, on top of the others. See `meaning.py`.
    meaning: MeaningWeights = SHIPPED_MEANING

    @classmethod
    def from_tables(cls, tables: dict[str, Table]) -> Self:
        """A feature that a table lacks gets no weight."""
        return cls(_vector(DOCUMENT_FEATURES, tables["documents"]), _vector(PAIR_FEATURES, tables["pairs"]))

    def as_tables(self) -> dict[str, Table]:
        return {"documents": _table(DOCUMENT_FEATURES, self.documents), "pairs": _table(PAIR_FEATURES, self.pairs)}


def _vector(names: Sequence[str], table: Table) -> NDArray[np.float64]:
    return np.array([table.get(name, 0.0) for name in names])


def _table(names: Sequence[str], weights: NDArray[np.float64]) -> Table:
    return dict(zip(names, weights.round(3).tolist(), strict=True))


SHIPPED_WEIGHTS = Weights.from_tables(orjson.loads(WEIGHTS_FILE.read_bytes()))
