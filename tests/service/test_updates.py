"""An update's text takes the place of the old one."""

from datetime import timedelta

import orjson
import pytest

from tests.service.test_erasure import tidy_in
from tests.support.stored import places_with
from tests.support.wire import START, invented_records
from topicwire import Detector, Document
from topicwire.archive.view import View
from topicwire.domain.digests import id_digest
from topicwire.service.jobs.analyses.rare_words import read_rare_words
from topicwire.store.redis.layout import keys_of

STUB = {"id": "a", "title": "Breaking news", "text": "More to follow", "published_at": START.isoformat()}
STORY = STUB | {"title": "Ferry runs aground off Skarvik", "text": "The ferry Havbris ran aground near Skarvik in fog."}
REPORT = STORY | {"id": "b", "title": "Skarvik ferry Havbris aground in fog", "text": ""}


@pytest.mark.anyio
@pytest.mark.parametrize("days", [0, 20])
async def test_the_next_report_finds_an_updated_stub(new_service, stream, days):
    service = new_service()
    first = await service.ingest(stream, STUB)
    await service.ingest_batch(stream, invented_records(days, minutes_apart=24 * 60))
    assert await service.ingest(stream, STORY) == first._replace(outcome="updated")
    await service.ingest(stream, STORY)
    topic_id = orjson.loads(first.assignment)["topic_id"]
    topic = await service.queries.topic(stream, topic_id)
    assert (topic.headline, topic.document_count) == (STORY["title"], 1)
    report = REPORT | {"published_at": (START + timedelta(days=days)).isoformat()}
    match = await new_service().match(stream, report)
    assert (match.candidates[0].topic_id, match.is_new) == (topic_id, days > 0)  # After weeks it is another event.
    events = (await service.queries.events(stream, ["document.updated"], None, 9)).items
    assert [(event.data["topic_id"], event.data["document"]["title"]) for event in events] == [
        (topic_id, STORY["title"])
    ]


@pytest.mark.anyio
async def test_updates_share_one_purge_an_hour_later(new_service, stream, redis):
    service = new_service()
    for name in ("Quillfeather", "Oddbjorn", "Halvorsen"):
        await service.ingest(stream, STORY | {"title": f"Pilot {name} grounds ferry"})
        await service.upkeep()
    assert not redis.exists(keys_of(stream).snapshot)
    await tidy_in(service, stream, minutes=61)
    assert await places_with(service, redis, stream, "quillfeather", "oddbjorn") == set()


@pytest.mark.anyio
async def test_a_deletion_reads_as_much_of_a_large_topic_as_of_a_small_one(new_service, stream, monkeypatch):
    service, reads, rows = new_service(), [], View.rows

    def counted(*arguments, **values):
        reads[-1] += len(found := rows(*arguments, **values))
        return found

    for size in (30, 600):
        await service.ingest_batch(stream, [REPORT | {"id": f"{size}-{number}"} for number in range(size)])
        await service.archive.catch_up(stream)
        reads.append(0)
        with monkeypatch.context() as patch:
            patch.setattr(View, "rows", counted)
            await service.erase(stream, f"{size}-29")
    assert 0 < reads[1] < reads[0] + 600


def test_the_library_reads_an_update_and_gives_the_first_answer():
    notices = []
    detector = Detector(on_notice=notices.append)
    first = detector.assign(Document(**STUB))
    assert [detector.assign(Document(**STORY)) for _ in range(2)] == [first, first]
    assert [notice.type for notice in notices] == ["topic.created", "document.updated"]
    assert Detector.load(detector.save()).assign(Document(**REPORT)).topic_id == first.topic_id


def test_a_new_headline_does_not_make_the_body_boilerplate():
    detector = Detector()
    body = "The ferry Havbris ran aground near Skarvik in thick fog. Tugs pulled the Havbris free before the evening."
    first = detector.assign(Document(**STORY | {"title": "Quillfeather rescued", "text": body}))
    detector.assign(Document(**STORY | {"title": "Oddbjorn rescued", "text": body}))
    keywords = detector.topic(first.topic_id).keywords
    assert {"Havbris", "Oddbjorn", "Quillfeather"} & set(keywords) == {"Havbris", "Oddbjorn"}


@pytest.mark.anyio
async def test_an_analysis_loses_the_rare_words_that_an_update_takes_away(new_service, stream, redis):
    service = new_service()
    await service.ingest(stream, STORY | {"title": "Pilot Ann of the U.S. grounds ferry"})
    rare_words = [[word, id_digest("a")] for word in ("Ann", "U.S.", "havbris")]
    redis.hset(keys_of(stream).results, "analysis/rare", orjson.dumps(rare_words))
    await service.ingest(stream, STORY | {"title": "Pilot Annika of the U.S. grounds ferry"})
    assert await read_rare_words(service.archive, stream, "analysis") == ["", "U.S.", "havbris"]
