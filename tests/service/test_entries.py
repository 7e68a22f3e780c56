import pytest

from topicwire.service.reading.entries import EntryFilter

pytestmark = pytest.mark.anyio


async def test_a_feed_lists_what_has_changed_since_a_time_and_fills_up_with_the_last_before(new_service, stream):
    service, titles = new_service(), ["Ferry aground off Skarvik", "Bakers strike in Lindau", "Comet outshines Venus"]

    async def listed(count):
        entries = await service.queries.entries(stream, EntryFilter(count, since, min_sources=1))
        return [(entry.portrait.reports[0].title, entry.topic.document_count) for entry in entries]

    for title in titles:
        await service.ingest(stream, {"title": title})
    since = service.store.clock.now()
    for title in (f"{titles[0]} today", "Chess final ends drawn"):
        await service.ingest(stream, {"title": title})
    assert await listed(1) == [("Chess final ends drawn", 1), (titles[0], 2)]
    assert await listed(3) == [("Chess final ends drawn", 1), (titles[2], 1), (titles[0], 2)]
