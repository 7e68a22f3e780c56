"""The passing mentions that a watch has held back.

They are found by search when somebody asks. So they cost a post nothing, and follow updates and erasures.
"""

from dataclasses import replace

from topicwire.archive.index import count_documents
from topicwire.archive.view import View
from topicwire.domain.search import FoundDocument, SearchPage
from topicwire.domain.watch import Watch
from topicwire.service.errors import ArchiveUnavailable, Overloaded, QueryTooSlow
from topicwire.service.reading.selection import DocumentFilter, matcher_for, selection_of
from topicwire.service.service import Service


async def read_page(service: Service, stream: str, watch: Watch, offset: int, limit: int) -> SearchPage[FoundDocument]:
    return await service.search.documents(stream, _filter_of(watch), "recent", offset, limit)


async def with_counts(service: Service, stream: str, watches: list[Watch]) -> list[Watch]:
    """Watches can be read while the database cannot. Their counts are then None."""
    filters = {watch.id: _filter_of(watch) for watch in watches if watch.match == "about"}
    try:
        counts = await count_matches(service, stream, list(filters.values())) if filters else []
    except (ArchiveUnavailable, Overloaded, QueryTooSlow):
        return [replace(watch, held_back=None) if watch.id in filters else watch for watch in watches]
    by_id = dict(zip(filters, counts, strict=True))
    return [replace(watch, held_back=by_id.get(watch.id, 0)) for watch in watches]


async def count_matches(service: Service, stream: str, filters: list[DocumentFilter]) -> list[int]:
    record = await service.archive.record(stream)

    def count(view: View, _: float) -> list[int]:
        selections = (selection_of(view, matcher_for(view, one.q or "", record.settings), one) for one in filters)
        return [count_documents(view, selection) for selection in selections]

    return await service.search.read(record, [], count)


def _filter_of(watch: Watch) -> DocumentFilter:
    return DocumentFilter(watch.query, match=watch.match, only_passing=True, received_since=watch.created_at)
