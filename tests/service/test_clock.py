"""The system clock goes wrong, or the service is down. Each `Service` stands for a process on the same machine."""

import asyncio
import sqlite3
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta

import orjson
import pytest

from tests.support.site import running_site
from tests.support.stored import database_bytes, settle
from topicwire.service.config import ServerConfig
from topicwire.service.process.agenda import Agenda
from topicwire.service.service import Service
from topicwire.service.webhooks.delivery import deliver, next_delivery
from topicwire.service.webhooks.management import create_webhook
from topicwire.store import jobs, wall_clock
from topicwire.store.events import cursor_before, latest_cursor
from topicwire.store.feeds import add_feed, bring_feeds_back, due_feeds, note_poll, read_feed
from topicwire.store.redis.layout import LAST_KNOWN_TIME, keys_of
from topicwire.store.streams import read_stream
from topicwire.store.webhooks import Progress, Retry, add_webhook, edit_webhook, read_webhook

pytestmark = pytest.mark.anyio

DAY = 86_400
SETTLING = wall_clock.SETTLE_SECONDS + 1
FERRY = "Ferry runs aground off Skarvik with three hundred passengers"
OTHERS = ["Bakers strike in Lindau", "Comet lights the northern sky", "Glassworks closes", "Bridge opens at Tornby"]


class Machine:
    """Stands for the module `time`. `error` is how far its system clock is wrong."""

    def __init__(self, url, folder):
        self.error = self._waited = 0
        self.archive = folder / "archive/archive.sqlite"
        self._config = ServerConfig(redis_url=url, data_dir=folder, allow_private_addresses="127.0.0.1")
        self.services, self._posts = [], 0

    def time(self):
        return time.time() + self._waited + self.error

    def clock_gettime(self, clock):
        return time.clock_gettime(clock) + self._waited

    @property
    def now(self):
        return datetime.fromtimestamp(self.time() - self.error, UTC)

    @property
    def service(self):
        return self.services[-1]

    async def start(self, after=0):
        self._waited += after
        self.services.append(Service(self._config))
        await self.run_for(0)

    async def run_for(self, seconds):
        await self.service.tidy("news")
        self._waited += seconds
        await self.service.tidy("news")

    async def post(self, title, is_dated=False):
        self._posts += 1
        record = {"id": self._posts, "title": title, "published_at": self.now.isoformat() if is_dated else None}
        return orjson.loads((await self.service.ingest("news", record)).assignment)

    async def post_news(self, is_dated=False):
        return [await self.post(title, is_dated) for title in [FERRY, *OTHERS]]

    async def stream(self):
        return await read_stream(self.service.store, "news")

    async def events(self, *types):
        return (await self.service.queries.events("news", types, None, 1000)).items

    async def status_of(self, answer):
        return (await self.service.queries.topic("news", answer["topic_id"])).status

    def is_now(self, moment):
        return abs(moment - self.now) < timedelta(hours=1)


@pytest.fixture
async def machine(redis_url, tmp_path, monkeypatch):
    monkeypatch.setattr(wall_clock, "time", machine := Machine(redis_url, tmp_path))
    await machine.start()
    await machine.service.configure("news", {"retention_days": 30})
    yield machine
    for service in machine.services:
        await service.close()


async def assert_runs_as_usual(machine):
    """The stream is in the present, has its next night, and in time lets go of all that it has now."""
    answer = await machine.post("Volcano wakes under the glacier", is_dated=True)
    assert machine.is_now((await machine.stream()).clock)
    assert machine.is_now((await machine.events())[-1].timestamp)
    await machine.run_for(DAY)
    assert (await jobs.read_job(machine.service.store, "news", f"night-{machine.now.date()}")).status == "succeeded"
    await machine.run_for(8 * DAY)
    assert await machine.status_of(answer) == "archived"
    await machine.run_for(25 * DAY)
    assert await machine.events("topic.created") == []
    assert await machine.events("topic.archived") != []


@pytest.mark.parametrize("posts", ["none", "dated", "undated"])
@pytest.mark.parametrize("restarts", [False, True])
@pytest.mark.parametrize("days", [400, 3, -3, -400])
async def test_a_jump_destroys_nothing(machine, days, restarts, posts):
    ferry, *_ = await machine.post_news()
    await jobs.edit_job(machine.service.store, "news", jobs.creation("job", "recluster", {}))
    await jobs.edit_job(machine.service.store, "news", jobs.ending("job", "succeeded"))
    events = await machine.events()

    machine.error = days * DAY
    if restarts:
        await machine.start()
    during = [] if posts == "none" else await machine.post_news(is_dated=posts == "dated")
    await machine.run_for(15)
    machine.error = 0
    await machine.run_for(SETTLING)

    assert (await machine.events())[: len(events)] == events
    assert (await machine.stream()).document_count == 5 + len(during)
    assert (await jobs.read_job(machine.service.store, "news", "job")).status == "succeeded"
    assert await machine.events("topic.archived") == []
    assert not (await machine.post(FERRY))["is_new"]
    assert await machine.status_of(ferry) == "active"
    if not restarts and abs(days) == 400:
        assert all(machine.is_now(event.timestamp) for event in await machine.events())
        assert not any(answer["is_new"] or answer["warnings"] for answer in during)
    await assert_runs_as_usual(machine)


async def test_after_a_long_downtime_news_has_the_right_time_at_once_and_the_rest_follows(machine):
    ferry, *_ = await machine.post_news()
    await machine.start(after=100 * DAY)
    volcano = await machine.post("Volcano wakes under the glacier")
    assert machine.is_now((await machine.service.queries.topic("news", volcano["topic_id"])).first_seen)
    assert ((await machine.stream()).document_count, await machine.status_of(ferry)) == (6, "active")
    await machine.run_for(SETTLING + 900)
    assert (await machine.stream()).document_count == 1
    assert [event.data["topic_id"] for event in await machine.events("topic.created")] == [volcano["topic_id"]]
    assert machine.is_now((await machine.stream()).clock)


async def test_an_ordinary_restart_is_trusted_at_once(machine):
    await machine.start(after=900)
    assert machine.service.store.clock.is_settled


async def test_dated_news_shows_that_a_downtime_was_real(machine):
    await machine.post_news()
    await machine.start(after=100 * DAY)
    await machine.post_news(is_dated=True)
    assert machine.is_now((await machine.stream()).clock)


async def test_a_service_that_runs_for_a_minute_at_a_time_keeps_to_its_retention(machine):
    await machine.post_news()
    counts = []
    for _ in range(2):
        await machine.start(after=40 * DAY)
        await machine.run_for(60)
        counts.append((await machine.stream()).document_count)
    assert counts == [5, 0]


@pytest.mark.parametrize("by", ["a jump that lasted", "an older release"])
async def test_a_stream_that_was_left_in_the_future_comes_back(machine, redis, by):
    await machine.post_news()
    machine.error = 400 * DAY
    await machine.run_for(SETTLING)
    await machine.run_for(SETTLING)
    ferry, *_ = await machine.post_news(is_dated=True)
    await machine.post("Undated and so far ahead")
    await machine.service.erase("news", ferry["id"])
    assert (await machine.stream()).clock > machine.now + timedelta(days=399)
    machine.error = 0
    if by == "an older release":
        redis.delete(LAST_KNOWN_TIME)
        await machine.start()
    else:
        await machine.run_for(SETTLING)
    record = await machine.stream()
    assert (machine.is_now(record.clock), record.purge_by) == (True, None)
    await machine.start()  # It replays the turn from the journal.
    bakers = await machine.post(OTHERS[0], is_dated=True)
    assert not bakers["is_new"]
    await assert_runs_as_usual(machine)
    assert bakers["topic_id"] in [event.data["topic_id"] for event in await machine.events("topic.archived")]


async def test_events_keep_their_times_when_their_ids_are_in_the_future(machine, redis):
    await machine.post(OTHERS[0])
    redis.xadd(keys_of("news").events, {"type": "none", "data": "{}", "document": ""}, id=f"{int(3e12)}-0")
    await machine.post(OTHERS[1])
    yesterday = await latest_cursor(store := machine.service.store, "news")
    await machine.run_for(DAY)
    await machine.post(OTHERS[2])
    events = await machine.events("topic.created")
    assert [round((machine.now - event.timestamp) / timedelta(days=1)) for event in events] == [1, 1, 0]
    latest = await latest_cursor(store, "news")
    assert await cursor_before(store, "news", machine.now - timedelta(hours=1), latest) == yesterday


async def test_feeds_and_webhooks_do_not_wait_for_times_that_a_wrong_clock_set(machine):
    store, now = machine.service.store, machine.now
    for id, polled_at in {"sound": now, "near": now + timedelta(days=2), "far": now + timedelta(days=400)}.items():
        await add_feed(store, "news", id, {"url": "https://feed.example", "interval_seconds": 900}, {}, 9)
        changes, due = {"last_success_at": polled_at}, polled_at + timedelta(seconds=900)
        await note_poll(store, "news", await read_feed(store, "news", id), changes, due)
    await bring_feeds_back(store, "news", now)
    assert sorted(await due_feeds(store, "news", now, 9)) == ["far", "near"]

    fields = {"url": "https://hook.example", "types": [], "format": "event", "enabled": True, "max_age_seconds": None}
    waits = []
    for id, failed_at in {"sound": now, "near": now + timedelta(hours=2), "far": now + timedelta(days=400)}.items():
        await add_webhook(store, "news", id, fields | {"secret": "", "cursor": "0"}, 9)
        due = failed_at.timestamp() + 300
        retry = Retry(due, "0", 1, failed_at.timestamp())
        await edit_webhook(
            store, "news", id, Progress({"paused_until": due, "last_error_at": failed_at}, to_retry=[retry])
        )
        record = await read_webhook(store, "news", id)
        waits.append(next_delivery(record, record.cursor, now.timestamp(), [300]) > now.timestamp())
    assert waits == [True, False, False]


async def test_a_purge_does_not_wait_for_a_time_that_a_wrong_clock_set(machine):
    ferry, *_ = await machine.post_news()
    await settle(machine.service)
    await machine.service.erase("news", ferry["id"])
    await settle(machine.service)
    assert b"Skarvik" in database_bytes(machine.service)
    with closing(sqlite3.connect(machine.archive, isolation_level=None)) as archive:
        archive.execute("UPDATE topicwire_archive SET erased_at = ?", [machine.time() + 400 * DAY])
    await settle(machine.service)
    assert b"Skarvik" not in database_bytes(machine.service)


async def test_a_jump_makes_no_news_too_old_for_a_webhook(machine):
    service = machine.service
    with running_site() as site:
        site.pages = {"/hook": (204, {}, b"")}
        fields = {"url": site.url("/hook"), "types": ["topic.created"], "max_age_seconds": DAY}
        webhook = await create_webhook(service, "news", fields | {"format": "event", "enabled": True})
        machine.error = 3 * DAY
        await machine.post(FERRY, is_dated=True)
        delivery = asyncio.create_task(deliver(service, "news", webhook.id))
        await asyncio.sleep(0.2)
        machine.error = 0
        while not ((state := (await read_webhook(service.store, "news", webhook.id)).webhook).skipped or site.seen):
            assert not delivery.done()
            await asyncio.sleep(0.05)
        await edit_webhook(service.store, "news", webhook.id, Progress({"enabled": False}))
        await delivery
    assert state.skipped == 0


async def test_a_stream_does_not_rest_until_a_time_that_a_wrong_clock_set(machine):
    agenda = Agenda(machine.service.store, 5)
    await agenda.begin_round()
    machine.error = 3 * DAY
    await agenda.begin_round()
    agenda.rest("news")
    machine.error = 0
    assert await agenda.begin_round() == ["news"]


@pytest.mark.parametrize("part", ["lock", "turn"])
async def test_a_lock_taken_while_the_clock_of_redis_was_ahead_holds_nobody_up(machine, redis, part):
    redis.set(getattr(keys_of("news"), part), "a process that died", ex=400 * DAY)
    assert (await machine.post(FERRY))["is_new"]
