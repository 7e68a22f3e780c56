"""What is known of the window's documents besides their vectors."""

from collections.abc import Iterator, Mapping

import numpy as np
from msgspec import Struct, field, msgpack
from numpy.typing import NDArray

from topicwire.detection.state.table import Table
from topicwire.domain.compression import compressed, expanded

_COPY = 4
# Only the library's members are as long as this, with an article in their `version`.
_LEAST_COMPRESSED_BYTES = 2048


class Member(Struct, array_like=True, gc=False):
    """A document in the window. `source` is None for a copy, which is no source of its own."""

    id: str
    time: float
    headline: str
    has_body: bool
    language: str
    source: str | None
    duplicate_of: str | None
    answer: str = ""
    # The key of its `Credit`. Format 1 had only the source.
    credit: str | None = None
    # Its fingerprints that an earlier document had too.
    repeats: list[int] = field(default_factory=list)
    # Like `answer`, kept only by the library: its fields as JSON, against which a repost is judged.
    version: str = ""
    # An update gives it a new row. This is then the `serial` of its first row, and otherwise 0.
    first_serial: int = 0

    @property
    def source_key(self) -> str | None:
        """Its key in its topic's `sources`."""
        return self.credit or self.source


class Members(Table[Member]):
    """A list by row, with None for a signature or a dropped row."""

    _decoder = msgpack.Decoder(Member)

    def __getitem__(self, row: int) -> Member | None:
        return self.at(row)

    def __iter__(self) -> Iterator[Member | None]:
        return map(self.at, range(len(self)))

    def __len__(self) -> int:
        return len(self._packed)

    def append(self, member: Member | None) -> None:
        self.put(len(self._packed), member)

    def keep(self, is_kept: NDArray[np.bool_]) -> None:
        """Follow the window, which has freed its other rows."""
        self._keep_only(is_kept)

    def marks_of(self, item: Member) -> int:
        return _COPY if item.duplicate_of else 0

    def originals(self) -> dict[int, int]:
        """By the row of each copy, the row of its original, if that is in the window."""
        copies = ((row, self.at(row)) for row in self.numbers(_COPY).tolist())
        rows = ((row, self.number_of(copy.duplicate_of)) for row, copy in copies if copy and copy.duplicate_of)
        return {row: original for row, original in rows if original is not None}

    def _bytes_of(self, item: Member) -> bytes:
        return compressed(super()._bytes_of(item), _LEAST_COMPRESSED_BYTES)

    def _item_in(self, packed: bytes) -> Member:
        return super()._item_in(expanded(packed))


class RowsById(Mapping[str, int]):
    def __init__(self, members: Members) -> None:
        self._members = members

    def __getitem__(self, document_id: str) -> int:
        if (row := self._members.number_of(document_id)) is None:
            raise KeyError(document_id)
        return row

    def __iter__(self) -> Iterator[str]:
        return (member.id for member in self._members if member)

    def __len__(self) -> int:
        return len(self._members.numbers())
