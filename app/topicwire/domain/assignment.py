"""The answer to a document."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Candidate:
    """A topic that the document may belong to, with P(topic | document, time)."""

    topic_id: str
    probability: float


@dataclass(frozen=True, slots=True)
class Caveat:
    """Something odd about a document that was accepted all the same."""

    code: str
    detail: str


@dataclass(frozen=True, slots=True)
class Assignment:
    """A document's topic and storyline as first answered. It never changes."""

    id: str
    topic_id: str | None
    is_new: bool
    novelty: float
    candidates: list[Candidate]
    model: str
    label: str | None
    duplicate_of: str | None
    warnings: list[Caveat]
    storyline_id: str | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        # Unless it is told otherwise, a topic is in the storyline of its own id.
        if self.storyline_id is None:
            object.__setattr__(self, "storyline_id", self.topic_id)


@dataclass(frozen=True, slots=True)
class WeightedWord:
    """A word as written, and its share of the evidence."""

    word: str
    weight: float


@dataclass(frozen=True, slots=True)
class Match(Assignment):
    """The assignment that a document would get, with the words behind it."""

    words: list[WeightedWord]
