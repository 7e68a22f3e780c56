"""Snapshots in segments: in a Redis that is short of room, and with several writers and readers."""

import os

import numpy as np
import pytest
from redis import Redis

from topicwire.store.embedded.server import embedded_redis
from topicwire.store.errors import StoreFull
from topicwire.store.journal import Position
from topicwire.store.redis.connection import Store
from topicwire.store.redis.layout import keys_of
from topicwire.store.snapshots import CHUNK_BYTES, Snapshot, read_snapshot, write_snapshot

pytestmark = pytest.mark.anyio

KEYS = keys_of("news")
NOISE = np.frombuffer(os.urandom(16 * CHUNK_BYTES), np.uint8)
SNAPSHOT = Snapshot(Position(3, "t3"), [("noise", NOISE)])
EARLIER = Snapshot(Position(2, "t2"), [("noise", np.append(NOISE[:-1], ~NOISE[-1]))])


@pytest.fixture
async def own(tmp_path):
    with embedded_redis(tmp_path) as url, Redis.from_url(url) as redis:
        for sequence in (1, 2, 3):
            entry = {"token": f"t{sequence}", "previous": f"t{sequence - 1}", "entry": "words"}
            redis.xadd(KEYS.journal, entry, id=f"{sequence}-0")
        store = Store(url)
        yield store, redis
        await store.close()


async def is_stored(store, snapshot):
    def plain(one):
        return one.position, [(name, array.dtype, array.shape, array.tobytes()) for name, array in one.arrays]

    return plain(await read_snapshot(store, "news")) == plain(snapshot)


def before_first(store, monkeypatch, method, name, step):
    """Take a step just before the store first runs a script or a command of this name."""
    original, steps = getattr(store, method), [step]

    async def intercepting(called, *arguments):
        if called == name and steps:
            await steps.pop()()
        return await original(called, *arguments)

    monkeypatch.setattr(store, method, intercepting)


def leave_room(redis, snapshots):
    redis.config_set("maxmemory", redis.info("memory")["used_memory"] + int(snapshots * len(NOISE)))


@pytest.mark.parametrize("was_cut_short", [False, True])
async def test_a_purge_needs_room_for_only_one_snapshot(own, was_cut_short):
    store, redis = own
    leave_room(redis, 1.75)
    if was_cut_short:
        await write_snapshot(store, "news", SNAPSHOT)
    redis.hset(KEYS.meta, mapping={"purge_by": 1, "erased_at_sequence": 3})
    await write_snapshot(store, "news", SNAPSHOT)
    assert (redis.hget(KEYS.meta, "purge_by"), redis.xlen(KEYS.journal)) == (None, 1)
    assert await is_stored(store, SNAPSHOT)


async def test_a_snapshot_that_does_not_fit_leaves_nothing(own):
    store, redis = own
    leave_room(redis, 0.5)
    with pytest.raises(StoreFull):
        await write_snapshot(store, "news", SNAPSHOT)
    assert (redis.keys("*snapshot*"), redis.xlen(KEYS.journal)) == ([], 3)


async def test_arrays_of_every_kind_come_back(own):
    records = np.ones(3, [("key", "<i8"), ("runs", "<u2", (5,))])
    arrays = [np.array(3), records, records[:0], records["key"], np.eye(3, 4, dtype=np.int8), np.array(["en", "zh-TW"])]
    snapshot = Snapshot(SNAPSHOT.position, [(str(number), array) for number, array in enumerate(arrays)])
    assert await write_snapshot(own[0], "news", snapshot)
    assert await is_stored(own[0], snapshot)


async def test_only_a_changed_segment_is_written_and_its_old_version_goes(own):
    store, redis = own
    await write_snapshot(store, "news", EARLIER)
    fields, received = set(redis.hkeys(KEYS.snapshot)), redis.info()["total_net_input_bytes"]
    assert await write_snapshot(store, "news", SNAPSHOT)
    assert redis.info()["total_net_input_bytes"] - received < 1.1 * CHUNK_BYTES
    assert len(fields - set(redis.hkeys(KEYS.snapshot))) == 1
    assert await is_stored(store, SNAPSHOT)


@pytest.mark.parametrize("step", ["add_segment", "publish_snapshot", "drop_segments"])
@pytest.mark.parametrize("is_taken_for_dead", [False, True])
async def test_of_two_writers_one_leaves_a_whole_snapshot(own, monkeypatch, step, is_taken_for_dead):
    store, redis = own
    if is_taken_for_dead:
        monkeypatch.setattr("topicwire.store.snapshots.PATIENCE_MILLISECONDS", 0)
    before_first(store, monkeypatch, "run", step, lambda: write_snapshot(store, "news", SNAPSHOT))
    await write_snapshot(store, "news", EARLIER)
    assert await is_stored(store, SNAPSHOT if is_taken_for_dead else EARLIER)
    assert redis.hlen(KEYS.snapshot) == 16 + 4


async def test_a_reader_follows_a_snapshot_that_is_replaced_under_it(own, monkeypatch):
    store, _ = own
    await write_snapshot(store, "news", EARLIER)
    before_first(store, monkeypatch, "call", "HGET", lambda: write_snapshot(store, "news", SNAPSHOT))
    assert await is_stored(store, SNAPSHOT)


async def test_what_is_committed_meanwhile_counts_toward_the_next_snapshot(own, monkeypatch):
    store, redis = own
    redis.hset(KEYS.meta, "backlog_bytes", 500)
    commit = ("HINCRBY", KEYS.meta, "backlog_bytes", 70)
    before_first(store, monkeypatch, "run", "add_segment", lambda: store.call(*commit))
    await write_snapshot(store, "news", SNAPSHOT)
    assert redis.hget(KEYS.meta, "backlog_bytes") == b"70"
