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
from topicwire.domain.settings import Granularity

WEIGHTS_FILE = Path(__file__).with_name("weights.json")

ByGranularity = dict[Granularity, NDArray[np.float64]]
# As in weights.json: by granularity, then by feature. "broad" holds how far each weight is from that for events.
Table = dict[str, dict[str, float]]


@dataclass(frozen=True, slots=True)
class Weights:
    """`documents` has a weight for each of `DOCUMENT_FEATURES`, and `pairs` for each of `PAIR_FEATURES`."""

    documents: ByGranularity
    pairs: ByGranularity
    # Fitted apart, on top of the others. See `meaning.py`.
    meaning: MeaningWeights = SHIPPED_MEANING

    @classmethod
    def from_tables(cls, tables: dict[str, Table]) -> Self:
        """A feature that a table lacks gets no weight."""
        return cls(_vectors(DOCUMENT_FEATURES, tables["documents"]), _vectors(PAIR_FEATURES, tables["pairs"]))

    def as_tables(self) -> dict[str, Table]:
        return {"documents": _table(DOCUMENT_FEATURES, self.documents), "pairs": _table(PAIR_FEATURES, self.pairs)}


def _vectors(names: Sequence[str], table: Table) -> ByGranularity:
    event, shifts = (np.array([table[part].get(name, 0.0) for name in names]) for part in ("event", "broad"))
    return {"event": event, "broad": event + shifts}


def _table(names: Sequence[str], weights: ByGranularity) -> Table:
    event, shifts = weights["event"].round(3).tolist(), (weights["broad"] - weights["event"]).round(3).tolist()
    return {
        "event": dict(zip(names, event, strict=True)),
        "broad": {name: shift for name, shift in zip(names, shifts, strict=True) if shift},
    }


SHIPPED_WEIGHTS = Weights.from_tables(orjson.loads(WEIGHTS_FILE.read_bytes()))
