"""Several models on one labelled stream, as figures for programs and as a table for people."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, fields
from typing import Any

from topicwire.evaluation.scorecard import Scorecard
from topicwire.evaluation.scores import bcubed_f1

_ROWS: dict[str, Callable[[Scorecard], str]] = {
    "Threshold": lambda card: f"{card.threshold:g}",
    "F1, online": lambda card: f"{card.online_f1:.3f}",
    "F1, final": lambda card: f"{card.final_f1:.3f}",
    "AMI, final": lambda card: f"{card.ami:.3f}",
    "Adjusted Rand, final": lambda card: f"{card.ari:.3f}",
    "Cost, as decided": lambda card: f"{card.cost:.3f}",
    "Cost, minimum": lambda card: f"{card.min_cost:.3f}",
    "Misses": lambda card: f"{card.misses:.1%}",
    "False alarms": lambda card: f"{card.false_alarms:.1%}",
    "The same at zero misses": lambda card: f"{card.false_alarms_at_zero_misses:.1%}",
    "Topics, online": lambda card: f"{card.online_topics:,}",
    "Topics, final": lambda card: f"{card.topics:,}",
    "Largest topic / story": lambda card: f"{card.largest:.2f}",
    "Seconds": lambda card: f"{card.seconds:.1f}",
}
_STORYLINE_ROWS: dict[str, Callable[[Scorecard], str]] = {
    "F1, storylines": lambda card: f"{card.storyline_f1:.3f}",
    "Strangers": lambda card: f"{card.strangers:.1%}",
    "Lumps": lambda card: f"{card.lumps:,}",
}


@dataclass(frozen=True, slots=True)
class ModelResult:
    """A model's run, and its run at the suggested threshold if one was looked for."""

    card: Scorecard
    suggested: Scorecard | None


@dataclass(frozen=True, slots=True)
class Comparison:
    """The scores of several models on one stream. `truth` has the story of each labelled document."""

    documents: int
    truth: Sequence[Hashable]
    results: Sequence[ModelResult]

    @property
    def singletons_f1(self) -> float:
        return bcubed_f1(self.truth, range(len(self.truth)))

    def figures(self) -> dict[str, Any]:
        return {
            "documents": self.documents,
            "labelled": len(self.truth),
            "stories": len(set(self.truth)),
            "singletons_f1": self.singletons_f1,
            "models": [_figures(result) for result in self.results],
        }

    def caption(self) -> str:
        return (
            f"Documents: {self.documents:,}. Labelled: {len(self.truth):,}. Stories: {len(set(self.truth)):,}. "
            f"F1 with every document alone: {self.singletons_f1:.3f}."
        )

    def table(self) -> list[list[str]]:
        """A heading, then a row for each measure, with a column for each model."""
        cards = [result.card for result in self.results]
        rows = [["", *(card.model for card in cards)]]
        measures = _ROWS if cards[0].storyline_f1 is None else _ROWS | _STORYLINE_ROWS
        rows += [[name, *map(show, cards)] for name, show in measures.items()]
        if suggested := [result.suggested for result in self.results if result.suggested]:
            rows.append(["Suggested threshold", *map(_ROWS["Threshold"], suggested)])
            rows.append(["F1, final, with it", *map(_ROWS["F1, final"], suggested)])
        return rows


def _figures(result: ModelResult) -> dict[str, Any]:
    suggested = result.suggested and _numbers(result.suggested)
    det = [{"false_alarms": false_alarms, "misses": misses} for false_alarms, misses in result.card.det.corners()]
    return {"model": result.card.model, **_numbers(result.card), "suggested": suggested, "det": det}


def _numbers(card: Scorecard) -> dict[str, float]:
    names = (field.name for field in fields(card) if field.name not in ("model", "det"))
    return {name: value for name in names if (value := getattr(card, name)) is not None}
