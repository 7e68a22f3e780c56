"""Undoing a merge, as readers of the store see it."""

import pytest

from topicwire.service.corrections import merge_topics, split_topic
from topicwire.store.documents import read_document, read_members
from topicwire.store.topics import read_topic

pytestmark = pytest.mark.anyio

TITLES = {"f": "Ferry runs aground off Skarvik", "b": "Bakers strike in Lindau"}


@pytest.mark.parametrize(
    ("chosen", "bakers"), [("b0 b1 b2", "b0 b1 b2"), ("f0 f1 f2 f3", "b0 b1 b2"), ("b0 b1", "b0 b1")]
)
async def test_each_id_leads_to_its_own_story_again(new_service, stream, chosen, bakers):
    service, ids = new_service(), ["f0", "f1", "f2", "f3", "b0", "b1", "b2"]
    store = service.store
    await service.ingest_batch(stream, [{"id": id, "title": TITLES[id[0]]} for id in ids])
    ferry, strike = [(await read_document(store, stream, id)).current_topic_id for id in ("f0", "b0")]
    with service.replica(stream) as replica:
        assert await merge_topics(store, stream, replica, ferry, strike) == ferry
        _, part = await split_topic(store, stream, replica, ferry, chosen.split())
    assert (await read_topic(store, stream, strike)).merged_into == part
    listed = [{item.id for item in (await read_members(store, stream, id, None, 10)).items} for id in (strike, ferry)]
    assert listed == [set(bakers.split()), set(ids) - set(bakers.split())]
