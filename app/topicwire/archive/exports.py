"""Reading all of a stream's documents, and then what has changed, so that an export can be continued.

A first export goes through the documents as they arrived. Its cursors note the last commit from before it began.
Going on from one gives the rest of that pass, and then all that was changed after that commit, in the order of commits.
So a line may come twice, and no change is missed.
"""

import secrets
from collections.abc import Callable
from typing import NamedTuple, Self

from topicwire.archive.cursors import read_number
from topicwire.archive.documents import document_of, document_rows
from topicwire.archive.streams import edit_stream
from topicwire.archive.view import Row, StreamRow, View
from topicwire.domain.stored_document import StoredDocument
from topicwire.store.errors import InvalidCursor, StaleExport

_STRIDE, _MOST_STRIDES = 64, 32
_LAST = 10**17
_OWN = "SELECT position, changed, digest, time FROM topicwire_documents WHERE stream_id = :stream"


class Cursor(NamedTuple):
    history: str
    is_first_pass: bool
    commit: int
    position: int

    @classmethod
    def start(cls, stream: StreamRow) -> Self:
        return cls(stream.history.split()[0], True, stream.sequence, 0)

    @classmethod
    def parse(cls, text: str, stream: StreamRow) -> Self:
        if len(parts := text.split("-")) != 4 or parts[1] not in ("a", "c"):
            raise InvalidCursor
        cursor = cls(parts[0], parts[1] == "a", read_number(parts[2]), read_number(parts[3]))
        present, *earlier = stream.history.split()
        ends = {name: int(end) for name, end in (one.split(":") for one in earlier)} | {present: stream.sequence}
        if cursor.commit > ends.get(cursor.history, -1):
            raise StaleExport
        return cursor._replace(history=present)

    def __str__(self) -> str:
        return f"{self.history}-{'a' if self.is_first_pass else 'c'}-{self.commit}-{self.position}"


class Line(NamedTuple):
    """An erased document has only its digest."""

    cursor: Cursor
    digest: str
    document: StoredDocument | None


def branch_history(view: View) -> None:
    """For a rebuild. The database may be an older copy, so a cursor from beyond its last commit must become stale."""
    present, *earlier = view.stream.history.split()
    edit_stream(view, history=" ".join([secrets.token_hex(4), f"{present}:{view.stream.sequence}", *earlier]))


def read_lines(
    view: View, after: Cursor, end: StreamRow, with_changes: bool, is_chosen: Callable[[Row], bool]
) -> tuple[list[Line], Cursor | None]:
    """The next few, and where to go on. `end` is the stream as the export found it.

    `is_chosen` sees a row's `position`, `changed` and `time`, which is None for an erased document.
    """
    if view.stream.history != end.history:
        raise StaleExport
    chosen: list[tuple[Cursor, Row]] = []
    following: Cursor | None = after
    for _ in range(_MOST_STRIDES):
        if following and len(chosen) < _STRIDE / 2:
            rows, following = _next_rows(view, following, end, with_changes)
            chosen += [(cursor, row) for cursor, row in rows if is_chosen(row)]
    positions = [row.position for _, row in chosen]
    stored = {row.position: document_of(row, StoredDocument) for row in document_rows(view, positions)}
    return [Line(cursor, row.digest, stored.get(row.position)) for cursor, row in chosen], following


def _next_rows(
    view: View, after: Cursor, end: StreamRow, with_changes: bool
) -> tuple[list[tuple[Cursor, Row]], Cursor | None]:
    if after.is_first_pass:
        rows = view.rows(
            f"{_OWN} AND position > :position AND position <= :end AND changed + 0 <= :commit "
            f"AND received_at + 0 IS NOT NULL ORDER BY position LIMIT {_STRIDE}",
            **{"position": after.position, "end": end.positions, "commit": after.commit if with_changes else _LAST},
        )
        cursors = [after._replace(position=row.position) for row in rows]
        following = after._replace(is_first_pass=False, position=_LAST) if with_changes else None
    else:
        rows = view.rows(
            f"{_OWN} AND (changed, position) > (:commit, :position) AND changed <= :end "
            f"ORDER BY changed, position LIMIT {_STRIDE}",
            **{"commit": after.commit, "position": after.position, "end": end.sequence},
        )
        cursors, following = [after._replace(commit=row.changed, position=row.position) for row in rows], None
    return list(zip(cursors, rows, strict=True)), cursors[-1] if len(rows) == _STRIDE else following
