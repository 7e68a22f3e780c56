"""What became of a document that was sent."""

from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import Literal, Self

from topicwire.domain.assignment import Assignment, Caveat

Outcome = Literal["created", "updated", "unchanged"]
OLDER_VERSION = Caveat("older_version", "The stored version has a later published_at, so it was kept.")

_ASSIGNMENT_FIELDS = [one.name for one in fields(Assignment)]
_positional_fields = attrgetter(*(one.name for one in fields(Assignment) if not one.kw_only))


@dataclass(frozen=True, slots=True, eq=False)
class Receipt(Assignment):
    """A document's assignment, and what sending it did. It equals that assignment, whatever the `outcome`."""

    outcome: Outcome = field(kw_only=True)

    @classmethod
    def of(cls, assignment: Assignment, outcome: Outcome) -> Self:
        return cls(*_positional_fields(assignment), storyline_id=assignment.storyline_id, outcome=outcome)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Assignment) and all(
            getattr(self, name) == getattr(other, name) for name in _ASSIGNMENT_FIELDS
        )


class IdConflict(ValueError):
    """The document's id belongs to a different article. Nothing has changed."""

    field = "id"

    def __str__(self) -> str:
        return (
            "a different article already has this id. Give each article its own id, or none, so that one is made. "
            "To overwrite the stored article, use ?replace=true, ingest --replace, or replace=True in Python"
        )
