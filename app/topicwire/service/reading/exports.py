"""Going through a stream's documents. The index spares reading most that a query rejects, and the matcher decides."""

from collections.abc import AsyncIterator

from topicwire.archive.archive import Archive
from topicwire.archive.exports import Cursor, read_lines
from topicwire.archive.exports import Line as Line
from topicwire.archive.index import find_possible
from topicwire.archive.view import Row, StreamRow, View
from topicwire.search.matcher import Matcher
from topicwire.service.reading.selection import DocumentFilter, matcher_for, selection_of
from topicwire.store.streams import StreamRecord


async def export_lines(
    archive: Archive, stream: StreamRecord, wanted: DocumentFilter, after: str | None = None
) -> AsyncIterator[list[Line]]:
    """All documents, or what has changed since a cursor. A bad query or cursor is reported before the first is read."""
    wanted = wanted.in_zone(stream.settings.zone)

    def begin(view: View) -> tuple[StreamRow, Cursor | None, Matcher | None, set[int] | None]:
        start = Cursor.parse(after, view.stream) if after else Cursor.start(view.stream)
        matcher = matcher_for(view, wanted.q, stream.settings) if wanted.q else None
        possible = find_possible(view, selection_of(view, matcher, wanted)) if matcher else None
        return view.stream, start, matcher, possible

    end, start, matcher, possible = await archive.read(stream, begin)
    since, until = wanted.in_seconds()

    def is_chosen(row: Row) -> bool:
        may_match = possible is None or row.position in possible or row.changed > end.sequence
        return row.time is None or (may_match and since <= row.time < until)

    def read(view: View, cursor: Cursor) -> tuple[list[Line], Cursor | None]:
        lines, following = read_lines(view, cursor, end, bool(after), is_chosen)
        return [
            one for one in lines if not (matcher and one.document) or matcher.matches(one.document, wanted.match)
        ], following

    async def pages(cursor: Cursor | None) -> AsyncIterator[list[Line]]:
        while cursor:
            lines, cursor = await archive.read(stream, read, cursor)
            yield lines

    return pages(start)
