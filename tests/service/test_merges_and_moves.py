"""The stored form of merges and moves, written as a re-clustering would write it."""

from dataclasses import replace

import pytest

from tests.support.wire import START
from topicwire.detection.journal import News
from topicwire.domain.topic import Topic
from topicwire.service.writing.replica import Replica
from topicwire.service.writing.transaction import add_news

pytestmark = pytest.mark.anyio

TITLES = ["Ferry runs aground off Skarvik", "Bakers strike in Lindau", "Comet outshines Venus"]
MERGED = Topic("", "merged", None, "", [], "", 0, 0, START, START, 0.0, [])


async def test_members_and_current_topics_follow_moves_and_chains_of_merges(new_service, stream):
    service = new_service()

    async def current():
        return [(await service.queries.document(stream, id)).current_topic_id for id in "012"]

    async def members(topic):
        return [item.id for item in (await service.queries.topic_documents(stream, topic, None, 10)).items]

    async def write(merges, moves):
        topics = [(replace(MERGED, id=id, merged_into=survivor), 0.0) for id, survivor in merges.items()]

        def record(transaction):
            add_news(transaction.changes, transaction.engine, News(topics, [], moves))
            transaction.changes.merges += merges.items()

        await Replica(service.archive, stream).change(record)

    await service.ingest_batch(stream, [{"id": id, "title": title} for id, title in enumerate(TITLES)])
    a, b, c = await current()
    await write({}, {"0": c})
    assert (await current(), await members(a), await members(c)) == ([c, b, c], [], ["0", "2"])
    await write({c: b, b: a}, {})
    assert await current() == [a, a, a]
    assert await members(a) == await members(c) == ["0", "1", "2"]
    assert (await service.queries.stream(stream)).topic_count == 1
