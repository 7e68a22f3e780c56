"""Going through a stream's documents. A query is matched in memory, so none is missed while the index is behind."""

from collections.abc import AsyncIterator

from topicwire.archive.archive import Archive
from topicwire.archive.exports import Cursor, read_lines
from topicwire.archive.exports import Line as Line
from topicwire.archive.view import StreamRow, View
from topicwire.search.matcher import Matcher
from topicwire.service.reading.selection import DocumentFilter, matcher_for
from topicwire.store.streams import StreamRecord


async def export_lines(
    archive: Archive, stream: StreamRecord, wanted: DocumentFilter, after: str | None = None
) -> AsyncIterator[list[Line]]:
    """All documents, or what has changed since a cursor. A bad query or cursor is reported before the first is read."""
    wanted = wanted.in_zone(stream.settings.zone)

    def begin(view: View) -> tuple[StreamRow, Cursor | None, Matcher | None]:
        start = Cursor.parse(after, view.stream) if after else Cursor.start(view.stream)
        return view.stream, start, matcher_for(view, wanted.q, stream.settings.language) if wanted.q else None

    end, start, matcher = await archive.read(stream, begin)

    def is_wanted(line: Line) -> bool:
        one = line.document
        return not one or (wanted.is_in_period(one) and (not matcher or matcher.matches(one)))

    def read(view: View, cursor: Cursor) -> tuple[list[Line], Cursor | None]:
        lines, following = read_lines(view, cursor, end, with_changes=bool(after))
        return list(filter(is_wanted, lines)), following

    async def pages(cursor: Cursor | None) -> AsyncIterator[list[Line]]:
        while cursor:
            lines, cursor = await archive.read(stream, read, cursor)
            yield lines

    return pages(start)
