"""Storylines over months: while their topics are forgotten, erased and expired."""

import random
from collections import defaultdict
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import orjson
import pytest

from tests.support.stored import exported, places_with
from tests.support.wire import START, invented_records
from topicwire.detection.effects.kinds import Advanced, Linked
from topicwire.detection.placements import Placements
from topicwire.service.errors import CannotCorrect
from topicwire.service.reading.queries import TopicFilter
from topicwire.service.reading.selection import DocumentFilter
from topicwire.service.writing.corrections import merge_topics, mergeable_topics, move_topic
from topicwire.service.writing.erasure import expire_documents

pytestmark = pytest.mark.anyio

ANY = TopicFilter(("active", "archived"))
SHORT_MEMORY = {"window_days": 2, "revive_days": 2}
TITLES = ["Quillfeather ferry aground", "Bakers strike in Lindau", "Comet outshines Venus", "Chess final drawn"]


async def post(service, stream, title, day):
    record = {
        "id": f"day {day}",
        "title": title,
        "source": title[:3],
        "published_at": (START + timedelta(day)).isoformat(),
    }
    return orjson.loads((await service.ingest(stream, record)).assignment)["topic_id"]


async def apply(service, stream, effect):
    with service.replica(stream) as replica:
        await replica.amend(lambda transaction: transaction.engine.apply([effect]))


async def link(service, stream, topic_ids, storyline_id):
    await apply(service, stream, Linked(topic_ids, storyline_id))


async def pass_to(service, stream, day):
    await apply(service, stream, Advanced((START + timedelta(day)).timestamp()))


async def long_storyline(service, stream):
    """A topic every three days, so that the engine has forgotten the first two by the end."""
    await service.configure(stream, SHORT_MEMORY | {"recluster": False})  # A night would part them.
    ids = []
    for number, title in enumerate(TITLES):
        ids.append(await post(service, stream, title, 3 * number))
        await link(service, stream, ids[-1:], ids[0])
        await pass_to(service, stream, 3 * number)
    with service.replica(stream) as replica:
        assert await mergeable_topics(replica, ids) == ids[2:]
    return ids


async def listed(service, stream):
    return (await service.queries.storylines(stream, ANY, "size", None, 1000)).items


async def test_forgotten_topics_stay_in_their_storyline_and_go_with_it(new_service, stream):
    service = new_service()
    ids = await long_storyline(service, stream)
    other = await post(service, stream, "Glacier calves into Tindfjord", 9.5)
    await link(service, stream, ids, other)
    storyline = await service.queries.storyline(stream, ids[0])
    assert [(topic.id, topic.storyline_id) for topic in storyline.topics] == [(id, other) for id in [*ids, other]]
    assert [(one.id, one.headline, one.document_count) for one in await listed(service, stream)] == [
        (other, TITLES[0], 5)
    ]
    assert (await service.queries.document(stream, "day 0")).current_storyline_id == other
    assert (await service.search.documents(stream, DocumentFilter(f"storyline:{ids[0]}"))).total == 5
    with service.replica(stream) as replica, pytest.raises(CannotCorrect, match="archived for over"):
        await move_topic(replica, ids[0], None)


async def test_a_limit_lists_the_largest_topics_in_order_of_time_and_changes_nothing_else(new_service, stream):
    service = new_service()
    ids = await long_storyline(service, stream)
    await service.ingest(stream, {"title": TITLES[-1], "published_at": (START + timedelta(9)).isoformat()})
    whole, short = [await service.queries.storyline(stream, ids[0], limit=limit) for limit in (None, 2)]
    assert [(topic.id, topic.document_count) for topic in short.topics] == [(ids[0], 1), (ids[-1], 2)]
    assert replace(short, topics=whole.topics) == whole


@pytest.mark.parametrize("has_ended", [False, True])
@pytest.mark.parametrize("how", ["erased", "updated"])
async def test_an_old_documents_words_leave_its_storyline(new_service, stream, redis, how, has_ended):
    service = new_service(snapshot_after_bytes=1)
    ids = await long_storyline(service, stream)
    if has_ended:
        await pass_to(service, stream, 30)
    assert [one.headline for one in await listed(service, stream)] == TITLES[:1]
    if how == "erased":
        await service.erase(stream, "day 0")
        await new_service().tidy(stream)
        assert await places_with(service, redis, stream, "quillfeather") == set()
    else:
        await service.ingest(stream, {"id": "day 0", "title": "Cargo ferry aground", "source": "Qui"}, replace=True)
    expected = (TITLES[1], 3, START + timedelta(3)) if how == "erased" else ("Cargo ferry aground", 4, START)
    for one in (*await listed(service, stream), await service.queries.storyline(stream, ids[0])):
        assert (one.headline, one.document_count, one.first_seen) == expected
        assert (one.topic_count, one.source_count) == (one.document_count,) * 2
        assert one.status == ("archived" if has_ended else "active")


async def check_against_documents(service, stream):
    documents = await exported(service, stream)
    placements, groups = Placements(), defaultdict(list)
    for document in documents:
        placements.record(document.assignment)
        groups[document.current_storyline_id].append(document)
    kinds = ["topic.merged", "topic.split", "documents.moved", "storyline.changed"]
    for event in (await service.queries.events(stream, kinds, None, 10_000)).items:
        placements.follow(event)
    assert all(placements.current_storyline_id(one.id) == one.current_storyline_id for one in documents)
    counts = {}
    for id, members in groups.items():
        storyline, topic_ids = await service.queries.storyline(stream, id), {one.current_topic_id for one in members}
        assert (storyline.id, {topic.id for topic in storyline.topics}) == (id, topic_ids)
        if len(topic_ids) > 1:
            counts[id] = len(topic_ids), len(members)
    assert {one.id: (one.topic_count, one.document_count) for one in await listed(service, stream)} == counts
    return counts


@pytest.mark.parametrize("seed", range(3))
async def test_the_store_agrees_with_its_documents_until_retention_leaves_nothing(new_service, stream, seed):
    rng, services = random.Random(seed), [new_service(), new_service()]
    await services[0].configure(stream, SHORT_MEMORY)
    records, times = invented_records(150, seed, minutes_apart=150), []
    for start in range(0, len(records), 5):
        service = rng.choice(services)
        await service.ingest_batch(stream, records[start : start + 5])
        times.append(datetime.now(UTC))
        with service.replica(stream) as replica:
            live = await replica.consult(lambda engine: list(engine.state.topics.values()), 0)
            one, other = rng.choice(live), rng.choice(live)
            match rng.randrange(6):
                case 0:
                    await merge_topics(replica, one.id, other.id)
                case 1:
                    await move_topic(replica, one.id, rng.choice([None, other.storyline_id]))
                case 2:
                    await service.erase(stream, records[start]["id"])
                case _:
                    await link(service, stream, [one.id, live[-1].id], rng.choice([None, other.storyline_id]))
    assert await check_against_documents(service, stream)
    for before in (*times[4::7], datetime.now(UTC)):
        with service.replica(stream) as replica:
            await expire_documents(replica, before, before)
        await check_against_documents(service, stream)
    assert await service.archive.read(stream, lambda view: view.rows("SELECT id FROM topicwire_storylines")) == []
