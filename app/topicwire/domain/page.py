"""One part of a long list."""

from dataclasses import dataclass
from typing import Generic, TypeVar

Item = TypeVar("Item")


@dataclass(frozen=True, slots=True)
class Page(Generic[Item]):
    """`next` is the cursor for the rest of the list, or None on the last page."""

    items: list[Item]
    next: str | None
