"""The passing mentions that a watch has held back.

They are found by search when somebody asks. So they cost a post nothing, and follow updates and erasures.
"""

from dataclasses import replace
from math import inf
from time import monotonic

from topicwire.archive.index import count_documents
from topicwire.archive.view import View
from topicwire.domain.search import FoundDocument, SearchPage
from topicwire.domain.watch import Watch
from topicwire.service.errors import ArchiveUnavailable, Overloaded, QueryTooSlow
from topicwire.service.reading.selection import DocumentFilter, matcher_for, selection_of
from topicwire.service.service import Service

# Each count is a search, and a page may have a thousand watches.
_COUNTING_SECONDS = 0.5
# A new process spends that time on loading word lists, and a short list should not lack counts for it.
_ALWAYS_COUNTED = 10


async def read_page(service: Service, stream: str, watch: Watch, offset: int, limit: int) -> SearchPage[FoundDocument]:
    return await service.search.documents(stream, _filter_of(watch), "recent", offset, limit)


async def with_counts(service: Service, stream: str, watches: list[Watch]) -> list[Watch]:
    """Watches can be read while the database cannot. Their counts are then None, as are those that time ran out for."""
    filters = {watch.id: _filter_of(watch) for watch in watches if watch.match == "about"}
    try:
        counts = await count_matches(service, stream, list(filters.values()), _COUNTING_SECONDS) if filters else []
    except (ArchiveUnavailable, Overloaded, QueryTooSlow):
        counts = []
    by_id = dict(zip(filters, counts, strict=False))
    return [replace(watch, held_back=by_id.get(watch.id)) if watch.id in filters else watch for watch in watches]


async def count_matches(
    service: Service, stream: str, filters: list[DocumentFilter], seconds: float = inf
) -> list[int]:
    """Of the first few filters, and of as many more as there is time for."""
    record = await service.archive.record(stream)

    def count(view: View, _: float) -> list[int]:
        counts, deadline = [], monotonic() + seconds
        for one in filters:
            matcher = matcher_for(view, one.q or "", record.settings)
            counts.append(count_documents(view, selection_of(view, matcher, one)))
            if len(counts) >= _ALWAYS_COUNTED and monotonic() >= deadline:
                break
        return counts

    return await service.search.read(record, [], count)


def _filter_of(watch: Watch) -> DocumentFilter:
    return DocumentFilter(watch.query, match=watch.match, only_passing=True, received_since=watch.created_at)
