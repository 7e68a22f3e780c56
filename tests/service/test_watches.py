"""Watches across processes, and what only a night can do to them."""

import pytest

from tests.service.test_erasure import tidy_in
from topicwire.detection.effects.kinds import Moved
from topicwire.service.errors import LimitReached
from topicwire.service.reading.entries import EntryFilter
from topicwire.service.watches import held_back, management
from topicwire.service.watches.management import create_watch, remove_watch
from topicwire.store.redis.layout import keys_of

pytestmark = pytest.mark.anyio

NORDLYS = {"name": "Line", "query": "nordlys", "min_sources": 1, "every": "topic"}
FERRY, BAKERS = "Ferry runs aground off Skarvik", "Bakers strike over flour prices in Lindau"


async def alerts(service, stream):
    events = (await service.queries.events(stream, ["watch.matched"], None, 100)).items
    return [(event.data["watch_id"], event.data["topic_id"], event.data["document"]["id"]) for event in events]


async def post(service, stream, id, title, text=""):
    await service.ingest(stream, {"id": id, "title": title, "text": text, "source": id})
    return (await service.queries.document(stream, id)).current_topic_id


async def test_another_process_heeds_a_watch_from_the_next_post_on(new_service, stream):
    editor, poster = new_service(), new_service()
    await post(poster, stream, "a", "Comet outshines Venus", "Nordlys too.")
    first = await create_watch(editor, stream, NORDLYS)
    ferry = await post(poster, stream, "b", FERRY, "Nordlys owns it.")
    second = await create_watch(editor, stream, NORDLYS)
    await remove_watch(editor, stream, first.id)
    bakers = await post(poster, stream, "c", BAKERS, "Nordlys has no bread.")
    assert await alerts(editor, stream) == [(first.id, ferry, "b"), (second.id, bakers, "c")]


async def test_a_long_list_is_counted_only_as_far_as_time_allows(new_service, stream, monkeypatch):
    service = new_service()
    watches = [await create_watch(service, stream, NORDLYS | {"match": one}) for one in [*["about"] * 11, "mention"]]
    monkeypatch.setattr(held_back, "_COUNTING_SECONDS", 0)
    assert [one.held_back for one in await held_back.with_counts(service, stream, watches)] == [*[0] * 10, None, 0]


async def test_a_match_that_is_moved_tells_of_its_new_story(new_service, stream):
    service = new_service()
    watch = await create_watch(service, stream, NORDLYS)
    ferry, bakers = await post(service, stream, "a", FERRY), await post(service, stream, "b", BAKERS)
    await post(service, stream, "c", f"{FERRY} in fog", "Nordlys owns it.")
    with service.replica(stream) as replica:
        for effect in (Moved(bakers, ferry, ["c"]), Moved(ferry, bakers, ["c"])):
            await replica.amend(lambda transaction, effect=effect: transaction.engine.apply([effect]))
    assert await alerts(service, stream) == [(watch.id, ferry, "c"), (watch.id, bakers, "c")]


async def test_retention_leaves_nothing_of_a_watchs_matches(new_service, stream, redis):
    service = new_service()
    await service.configure(stream, {"retention_days": 10})
    watch = await create_watch(service, stream, NORDLYS | {"every": "document"})
    for fields in ({}, {"min_sources": 1000}):
        await create_watch(service, stream, NORDLYS | fields | {"query": "source:lone"})
    records = [{"id": f"{number}", "title": f"Nordlys deck{number} ward{number}"} for number in range(45)]
    await service.ingest_batch(stream, [*records, {"title": BAKERS, "source": "lone"}])
    latest = await service.queries.entries(stream, EntryFilter(40, watch=watch))
    assert [one.match.title for one in latest] == [record["title"] for record in records[:4:-1]]
    await tidy_in(service, stream, days=11)
    assert redis.hkeys(keys_of(stream).watched) == []
    assert await service.queries.entries(stream, EntryFilter(300, watch=watch)) == []


async def test_each_of_thousands_of_matching_watches_fires_once(new_service, stream):
    service = new_service()
    await service.configure(stream, {})
    ids = [(await create_watch(service, stream, NORDLYS | {"min_sources": 1 + n % 2})).id for n in range(2000)]

    async def fired():
        found, after = [], None
        while (page := await service.queries.events(stream, ["watch.matched"], after, 1000)).items:
            found, after = found + [event.data["watch_id"] for event in page.items], page.next
        return sorted(found)

    await post(service, stream, "a", FERRY, "Nordlys owns it.")
    assert await fired() == sorted(ids[::2])
    for id in "bc":
        await post(service, stream, id, f"{FERRY} in fog {id}")
    assert await fired() == sorted(ids)


async def test_a_stream_has_a_limit(new_service, stream, monkeypatch):
    monkeypatch.setattr(management, "MOST_WATCHES", 1)
    await create_watch(service := new_service(), stream, NORDLYS)
    with pytest.raises(LimitReached):
        await create_watch(service, stream, NORDLYS)


async def test_a_copy_does_not_alert_once_its_original_is_erased(new_service, stream):
    service, text = new_service(), "Nordlys says that the ferry near Skarvik harbour is dry, and that all are safe."
    await create_watch(service, stream, NORDLYS | {"every": "document"})
    for id in ("original", "copy"):
        await post(service, stream, id, FERRY, text)
    await service.erase(stream, "original")
    await service.ingest(stream, {"id": "copy", "title": FERRY, "metadata": {"desk": "sea"}})
    assert len(await alerts(service, stream)) == 1
