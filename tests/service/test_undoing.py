"""Undoing a merge, as readers of the store see it."""

import pytest

from tests.service.test_erasure import tidy_in
from tests.support.stored import places_with
from topicwire.service.writing.corrections import merge_topics, split_topic

pytestmark = pytest.mark.anyio

TITLES = {"f": "Ferry runs aground off Skarvik", "b": "Bakers strike in Lindau"}


@pytest.mark.parametrize(
    ("chosen", "bakers"), [("b0 b1 b2", "b0 b1 b2"), ("f0 f1 f2 f3", "b0 b1 b2"), ("b0 b1", "b0 b1")]
)
async def test_each_id_leads_to_its_own_story_again(new_service, stream, chosen, bakers):
    service, ids = new_service(), ["f0", "f1", "f2", "f3", "b0", "b1", "b2"]
    await service.ingest_batch(stream, [{"id": id, "title": TITLES[id[0]]} for id in ids])
    ferry, strike = [(await service.queries.document(stream, id)).current_topic_id for id in ("f0", "b0")]
    with service.replica(stream) as replica:
        assert await merge_topics(replica, ferry, strike) == ferry
        _, part = await split_topic(replica, ferry, chosen.split())
    assert (await service.queries.topic(stream, strike)).merged_into == part
    listed = [
        {item.id for item in (await service.queries.topic_documents(stream, id, None, 10)).items}
        for id in (strike, ferry)
    ]
    assert listed == [set(bakers.split()), set(ids) - set(bakers.split())]


async def merge_two(service, stream):
    """The ids of the ferry's topic, which survives, and of the bakers'."""
    await service.ingest(stream, {"id": "f", "title": TITLES["f"]})
    await service.ingest(stream, {"id": "b", "title": f"Quillfeather: {TITLES['b']}"})
    ferry, strike = [(await service.queries.document(stream, id)).current_topic_id for id in "fb"]
    with service.replica(stream) as replica:
        assert await merge_topics(replica, ferry, strike) == ferry
    return ferry, strike


@pytest.mark.parametrize("chosen", ["f", "b"])
async def test_updates_since_the_merge_make_no_difference(new_service, stream, chosen):
    service = new_service()
    topic_ids = await merge_two(service, stream)
    for ending in ("today", "again"):
        await service.ingest_batch(stream, [{"id": id, "title": f"{title} {ending}"} for id, title in TITLES.items()])
    await tidy_in(service, stream, hours=2)
    with new_service().replica(stream) as replica:
        await split_topic(replica, topic_ids[0], [chosen])
    pages = [await service.queries.topic_documents(stream, id, None, 10) for id in topic_ids]
    assert [[item.id for item in page.items] for page in pages] == [["f"], ["b"]]


async def test_an_erasure_reaches_the_topic_that_had_the_document_during_the_merge(new_service, stream, redis):
    service = new_service()
    ferry, _ = await merge_two(service, stream)
    await service.ingest_batch(stream, [{"id": f"b{n}", "title": TITLES["b"], "source": f"{n}"} for n in range(3)])
    with service.replica(stream) as replica:
        await split_topic(replica, ferry, ["f"])
    assert "quotes" in await places_with(service, redis, stream, "quillfeather")
    await service.erase(stream, "b")
    await service.tidy(stream)
    assert await places_with(service, redis, stream, "quillfeather") == set()


async def test_a_part_that_has_left_the_window_gets_its_own_headline_back(new_service, stream):
    service, days = new_service(), {"f": 0, "b": 9}
    records = [{"id": id, "title": TITLES[id], "published_at": f"2026-03-{1 + day:02}"} for id, day in days.items()]
    ticks = [{"title": f"Weather mild {day}", "published_at": f"2026-03-{day:02}"} for day in range(2, 12)]
    answers = await service.ingest_batch(stream, records + ticks)
    with service.replica(stream) as replica:
        survivor = await merge_topics(replica, *(one.as_json()["topic_id"] for one in answers[:2]))
        parts = await split_topic(replica, survivor, ["b"])
    assert {(await service.queries.topic(stream, id)).headline for id in parts} == set(TITLES.values())
