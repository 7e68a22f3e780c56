"""The weights of the three networks. They are a value, which an engine is given."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import orjson

from topicwire.detection.scoring.features import DOCUMENT_FEATURES, PAIR_FEATURES, STORYLINE_FEATURES
from topicwire.detection.scoring.meaning import SHIPPED_MEANING, MeaningWeights
from topicwire.detection.scoring.network import Network

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
FEATURES = {"documents": DOCUMENT_FEATURES, "pairs": PAIR_FEATURES, "storylines": STORYLINE_FEATURES}


@dataclass(frozen=True, slots=True)
class Weights:
    """They judge a document against a topic, a topic against a topic, and either against a storyline."""

    documents: Network
    pairs: Network
    storylines: Network
    # Fitted apart, on top of the others. See `meaning.py`.
    meaning: MeaningWeights = SHIPPED_MEANING

    @classmethod
    def from_tables(cls, tables: dict[str, Any]) -> Self:
        documents, pairs, storylines = (Network.from_table(names, tables[part]) for part, names in FEATURES.items())
        return cls(documents, pairs, storylines)

    def as_tables(self) -> dict[str, Any]:
        return {part: getattr(self, part).as_table(names) for part, names in FEATURES.items()}


SHIPPED_WEIGHTS = Weights.from_tables(orjson.loads(WEIGHTS_FILE.read_bytes()))
