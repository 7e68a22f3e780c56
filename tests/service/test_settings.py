"""A change of settings on a stream that has news."""

from datetime import UTC, datetime, timedelta

import orjson
import pytest

from tests.support.wire import START
from topicwire.service.errors import InvalidSettings
from topicwire.store.streams import read_stream

pytestmark = pytest.mark.anyio

TITLES = ["Ferry runs aground off Skarvik", "Bakers strike in Lindau", "Comet lights the sky", "Glassworks closes"]


async def post(service, stream, title, day=0, **fields):
    record = {"title": title, "published_at": (START + timedelta(days=day)).isoformat(), **fields}
    return orjson.loads((await service.ingest(stream, record)).assignment)


async def announced(service, stream, kind):
    return [event.data["topic_id"] for event in (await service.queries.events(stream, [kind], None, 100)).items]


@pytest.mark.parametrize(("given", "code"), [("eng", "en"), ("DE", "de"), ("en-GB", "en"), ("Auto", "auto")])
async def test_a_language_is_understood_however_it_is_written(new_service, stream, given, code):
    await (service := new_service()).configure(stream, {"language": given})
    assert (await read_stream(service.store, stream)).settings.language == code


@pytest.mark.parametrize("given", ["zz", "jp", "enu", "und", "English", ""])
async def test_an_unknown_language_is_refused(new_service, stream, given):
    with pytest.raises(InvalidSettings, match="is not a known language: give a code such as en"):
        await new_service().configure(stream, {"language": given})


@pytest.mark.parametrize(("zone", "written"), [("Asia/Shanghai", "08:00 CST"), ("Asia/Kolkata", "05:30 IST")])
async def test_the_streams_own_zone_gives_an_abbreviation_its_meaning(new_service, stream, zone, written):
    await new_service().configure(stream, {"timezone": zone})
    record, service = {"id": "ferry", "title": TITLES[0], "date": f"2 Mar 2026 {written}"}, new_service()
    await service.ingest(stream, record)
    assert (await service.queries.document(stream, "ferry")).published_at == datetime(2026, 3, 2, tzinfo=UTC)
    assert (await new_service().match(stream, record)).candidates


async def test_a_shorter_window_archives_at_once(new_service, stream):
    service = new_service()
    ferry = await post(service, stream, TITLES[0])
    for title in TITLES[1:]:
        await post(service, stream, title, day=4)
    assert await announced(service, stream, "topic.archived") == []
    await service.configure(stream, {"window_days": 2})
    assert await announced(service, stream, "topic.archived") == [ferry["topic_id"]]
    with new_service().replica(stream) as replica:
        assert await replica.consult(lambda engine: len(engine.state.rows_by_id), 0) == 3


async def test_fewer_confirming_sources_confirm_at_once_and_only_once(new_service, stream):
    service = new_service()
    await service.configure(stream, {"confirm_sources": 3})
    ferry = await post(service, stream, TITLES[0], source="Courier")
    await post(service, stream, "Tugs reach ferry aground off Skarvik", source="Herald")
    await post(service, stream, TITLES[1], source="Courier")
    assert await announced(service, stream, "topic.confirmed") == []
    for sources in (2, 5, 2):
        await new_service().configure(stream, {"confirm_sources": sources})
        assert await announced(service, stream, "topic.confirmed") == [ferry["topic_id"]]
