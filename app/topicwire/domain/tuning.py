"""A stream's own weights, and how they were judged."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from pydantic import Field


@dataclass(frozen=True, slots=True)
class TunedWeights:
    """The weights of `dpm`, by feature. As JSON, this is a weights file."""

    format: Annotated[int, Field(description="The version of this layout.")]
    documents: Annotated[dict[str, float], Field(description="They weigh a document against a topic.")]
    pairs: Annotated[dict[str, float], Field(description="They weigh one topic against another.")]


@dataclass(frozen=True, slots=True)
class TuningScores:
    """B-cubed F1 of the topics that documents got on arrival, and of those after a last re-clustering."""

    online_f1: float
    final_f1: float

    @property
    def mean(self) -> float:
        return (self.online_f1 + self.final_f1) / 2


@dataclass(frozen=True, slots=True)
class TuningReport:
    """What a tuning found. Each story counts in `after` by weights that were fitted without it."""

    is_improved: Annotated[bool, Field(description="Whether new weights took the place of the old ones.")]
    reason: Annotated[str, Field(description="Why, in words.")]
    gain: Annotated[float, Field(description="The mean of the two scores in `after`, less that in `before`.")]
    before: TuningScores
    after: TuningScores
    stories: Annotated[int, Field(description="The stories that served as examples.")]
    documents: Annotated[int, Field(description="The documents that were replayed.")]


@dataclass(frozen=True, slots=True)
class Tuning:
    """Which weights a stream decides by, and how much it has to learn from."""

    is_tuned: Annotated[bool, Field(description="Whether `weights` are in use, in place of the shipped ones.")]
    weights: TunedWeights | None
    tuned_at: datetime | None
    corrections: Annotated[int, Field(description="The editors' merges and splits that are kept as examples.")]
