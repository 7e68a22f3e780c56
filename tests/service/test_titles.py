"""An editor's title for a topic or a storyline, through all that can happen to either."""

import orjson
import pytest

from tests.service.test_storylines import ANY, TITLES, link, listed, long_storyline, pass_to, post
from tests.support.wire import START
from topicwire.service.process.recovery import rebuild_streams
from topicwire.service.writing.corrections import merge_topics, title_storyline, title_topic
from topicwire.service.writing.erasure import erase_document

pytestmark = pytest.mark.anyio

OURS = "The <b>Skarvik</b> affair"
FERRY = [
    "Ferry runs aground off Skarvik",
    "Skarvik ferry aground, passengers safe",
    "Tugs reach ferry aground off Skarvik",
]


async def correct(service, stream, correction, *arguments):
    with service.replica(stream) as replica:
        return await correction(replica, *arguments)


async def report(service, stream, number):
    record = {"title": FERRY[number], "source": f"outlet {number}", "published_at": START.isoformat()}
    return orjson.loads((await service.ingest(stream, record)).assignment)


async def words(service, stream, id):
    topic = await service.queries.topic(stream, id)
    return topic.title, topic.label, topic.headline


async def test_a_topics_title_holds_until_it_is_undone(new_service, stream, redis, database):
    service = new_service(**database)
    await service.configure(stream, {"recluster": False})
    ferry = (await report(service, stream, 0))["topic_id"]
    await correct(service, stream, title_topic, ferry, OURS)
    other_process = new_service(**database)
    answer = await report(other_process, stream, 1)
    assert (answer["topic_id"], answer["label"]) == (ferry, OURS)
    assert (await service.match(stream, {"title": FERRY[2], "published_at": START.isoformat()})).label == OURS
    (confirmed,) = (await service.queries.events(stream, ["topic.confirmed"], None, 10)).items
    assert (confirmed.data["label"], confirmed.data["headline"]) == (OURS, OURS)
    await pass_to(service, stream, 1.5)
    await correct(service, stream, title_storyline, ferry, "Ships")
    assert (await service.queries.storyline(stream, ferry)).headline == "Ships"

    redis.flushall()
    service = new_service(**database)
    assert await rebuild_streams(service.config, [], False, pytest.fail) == [stream]
    assert (await report(service, stream, 2))["label"] == OURS
    assert await words(service, stream, ferry) == (OURS, OURS, OURS)
    assert (await service.queries.storyline(stream, ferry)).headline == "Ships"
    await correct(service, stream, title_topic, ferry, None)
    title, _, headline = await words(service, stream, ferry)
    assert (title, headline in FERRY) == (None, True)


@pytest.mark.parametrize(("survivors", "expected"), [(None, OURS), ("Its own", "Its own")])
async def test_a_survivor_takes_a_title_unless_it_has_one(new_service, stream, database, survivors, expected):
    service = new_service(**database)
    await service.configure(stream, {"recluster": False})
    ids = [await post(service, stream, title, number / 10) for number, title in enumerate(TITLES)]
    for correction, (survivor, merged) in ((title_topic, ids[:2]), (title_storyline, ids[2:])):
        await correct(service, stream, correction, survivor, survivors)
        await correct(service, stream, correction, merged, OURS)
    assert await correct(service, stream, merge_topics, ids[1], ids[0]) == ids[0]
    await link(service, stream, ids[3:], ids[2])
    assert await words(service, stream, ids[0]) == (expected,) * 3
    assert [(one.id, one.title, one.label, one.headline) for one in await listed(service, stream)] == [
        (ids[2], *[expected] * 3)
    ]
    storyline = await service.queries.storyline(stream, ids[3])
    assert (storyline.headline, [topic.headline for topic in storyline.topics]) == (expected, TITLES[2:])
    await correct(service, stream, title_storyline, ids[3], None)
    assert [(one.title, one.headline) for one in await listed(service, stream)] == [(None, TITLES[2])]


async def test_a_topic_that_the_engine_has_forgotten_can_be_retitled(new_service, stream):
    service = new_service()
    old, *_ = await long_storyline(service, stream)
    await correct(service, stream, title_topic, old, OURS)
    await post(service, stream, "Quillfeather ferry aground in fog", 0)  # An update, after which it is described again.
    assert OURS in [topic.headline for topic in (await service.queries.topics(stream, ANY, "size", None, 10)).items]
    await correct(service, stream, title_topic, old, None)
    assert (await words(service, stream, old))[::2] == (None, "Quillfeather ferry aground in fog")


@pytest.mark.parametrize("topic_count", [1, 2])
async def test_titles_leave_with_the_last_document(new_service, stream, database, topic_count):
    service = new_service(**database)
    await service.configure(stream, {"recluster": False})
    ids = [await post(service, stream, title, day) for day, title in enumerate(TITLES[:topic_count])]
    if ids[1:]:
        await link(service, stream, ids[1:], ids[0])
    for correction in (title_topic, title_storyline):
        await correct(service, stream, correction, ids[0], OURS)
    assert await post(service, stream, TITLES[0], 0.5) == ids[0]  # Its answer quotes the title.
    for day in (0.5, *range(topic_count)):
        assert (await service.queries.storyline(stream, ids[0])).title == OURS
        await correct(service, stream, erase_document, f"day {day}", START)

    def stored(view):
        return view.column("SELECT words FROM topicwire_quotes WHERE stream_id = :stream")

    with service.replica(stream) as replica:
        saved = b"".join(array.tobytes() for _, array in (await replica.snapshot()).arrays)
    assert [words for words in await service.archive.read(stream, stored) if OURS.encode() in words] == []
    assert OURS.encode() not in saved
    assert OURS not in await words(service, stream, ids[0])
