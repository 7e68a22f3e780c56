"""The stored form of merges and moves, written as a re-clustering would write it."""

from dataclasses import replace

import pytest

from tests.support.wire import START
from topicwire.detection.journal import News
from topicwire.domain.topic import Topic
from topicwire.service.writing.replica import Replica
from topicwire.store.documents import read_document, read_members
from topicwire.store.streams import read_stream

pytestmark = pytest.mark.anyio

TITLES = ["Ferry runs aground off Skarvik", "Bakers strike in Lindau", "Comet outshines Venus"]
MERGED = Topic("", "merged", None, "", [], "", 0, 0, START, START, 0.0, [])


async def test_members_and_current_topics_follow_moves_and_chains_of_merges(new_service, stream):
    service = new_service()
    store = service.store

    async def current():
        return [(await read_document(store, stream, id)).current_topic_id for id in "012"]

    async def members(topic):
        return [item.id for item in (await read_members(store, stream, topic, None, 10)).items]

    async def write(merges, moves):
        topics = [(replace(MERGED, id=id, merged_into=survivor), 0.0) for id, survivor in merges.items()]
        changes = News(topics, [], moves)
        await Replica(store, stream).change(lambda draft: draft.writes.record(changes))

    await service.ingest_batch(stream, [{"id": id, "title": title} for id, title in enumerate(TITLES)])
    a, b, c = await current()
    await write({}, {"0": c})
    assert (await current(), await members(a), await members(c)) == ([c, b, c], [], ["0", "2"])
    await write({c: b, b: a}, {})
    assert await current() == [a, a, a]
    assert await members(a) == await members(c) == ["0", "1", "2"]
    assert (await read_stream(store, stream)).topic_count == 1
