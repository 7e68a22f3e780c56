"""Coverage, in SQLite and in a real PostgreSQL: it counts what search finds."""

import random
from collections import Counter
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from tests.service.test_search import change_at_random
from tests.support.news import made_up_words
from tests.support.queries import random_query, random_record
from topicwire.service.reading.coverage import measure_coverage
from topicwire.service.reading.selection import DocumentFilter

pytestmark = pytest.mark.anyio

# The clocks of both zones go forward in the twelve days that follow.
START = datetime(2026, 3, 1, tzinfo=UTC)
ZONES = ["America/St_Johns", "America/Havana"]


def moment(chance):
    """Often on the edge of a bin."""
    return START + timedelta(minutes=30 * chance.randrange(12 * 48))


def bin_of(time, interval):
    if interval == "hour":
        return time.date(), time.hour
    return time.date() if interval == "day" else time.isocalendar()[:2]


def outlet_of(one):
    """Two of the random sources are one outlet."""
    return "Coast Post" if one.source == "coastpost.example" else one.source


def counts_of(documents):
    originals = [one for one in documents if not one.duplicate_of]
    topics = {one.current_topic_id for one in documents} - {None}
    return (
        len(documents),
        len(documents) - len(originals),
        len(topics),
        len({outlet_of(one) or one.id for one in originals}),
    )


async def test_a_stray_old_item_does_not_give_a_young_stream_a_past(new_service, database, stream):
    service, chance = new_service(**database), random.Random(0)

    async def can_compare_after(count, time):
        records = [{"title": " ".join(made_up_words(chance, 5)), "published_at": str(time)} for _ in range(count)]
        await service.ingest_batch(stream, records)
        week = {"since": START, "until": START + timedelta(days=7)}
        return (await measure_coverage(service, stream, ["ferry"], **week)).can_compare

    assert not await can_compare_after(40, START)
    assert not await can_compare_after(1, START - timedelta(days=2000))
    assert await can_compare_after(4, START - timedelta(days=7))


@pytest.mark.parametrize("seed", range(2))
async def test_coverage_counts_what_search_finds(new_service, database, stream, seed):
    service, chance, zone, totals = new_service(**database), random.Random(seed), ZoneInfo(ZONES[seed]), set()
    await service.configure(stream, {"timezone": zone.key})
    records = [random_record(chance, f"d{number}") for number in range(60)]
    records += [chance.choice(records) | {"id": f"copy{number}", "source": "Isle Echo"} for number in range(15)]
    times = sorted(moment(chance) for _ in records)
    await service.ingest_batch(
        stream, [one | {"published_at": at.isoformat()} for one, at in zip(records, times, strict=True)]
    )
    await change_at_random(service, stream, chance)
    for _ in range(12):
        queries = [random_query(chance, ["none"], depth=2) for _ in range(chance.randint(1, 3))]
        since, match = moment(chance), chance.choice(["about", "mention"])
        until, interval = since + timedelta(hours=chance.randint(1, 200)), chance.choice(["hour", "day", "week"])
        coverage = await measure_coverage(
            service, stream, queries, since=since, until=until, interval=interval, match=match, limit=100
        )
        for q, item in zip(queries, coverage.items, strict=True):
            periods = DocumentFilter(q, coverage.previous_since, since, match), DocumentFilter(q, since, until, match)
            for counts, wanted in zip((item.previous, item), periods, strict=True):
                found = (await service.search.documents(stream, wanted, limit=1000)).items
                own = counts.document_count, counts.pickup_count, counts.topic_count, counts.source_count
                assert own == counts_of(found), q
                totals.add(own)
            bins = {bin_of(one.start, interval): one.document_count for one in item.bins if one.document_count}
            assert bins == Counter(bin_of(one.counted_at.astimezone(zone), interval) for one in found), q
            assert {outlet_of(one): one.document_count for one in item.sources} == Counter(map(outlet_of, found)), q
            topics = (await service.search.topics(stream, wanted, limit=1000)).items
            assert {one.id: one for one in item.topics} == {one.id: one for one in topics}, q
    assert len(totals) > 15
    assert any(pickups for _, pickups, _, _ in totals)
