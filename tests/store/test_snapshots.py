"""Snapshots in a Redis that is short of room."""

import os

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
SNAPSHOT = Snapshot(Position(3, "t3"), os.urandom(16 * CHUNK_BYTES))


@pytest.fixture
async def own(tmp_path):
    with embedded_redis(tmp_path) as url, Redis.from_url(url) as redis:
        for sequence in (1, 2, 3):
            entry = {"token": f"t{sequence}", "previous": f"t{sequence - 1}", "entry": "words"}
            redis.xadd(KEYS.journal, entry, id=f"{sequence}-0")
        store = Store(url)
        yield store, redis
        await store.close()


def leave_room(redis, snapshots):
    redis.config_set("maxmemory", redis.info("memory")["used_memory"] + int(snapshots * len(SNAPSHOT.data)))


@pytest.mark.parametrize("was_cut_short", [False, True])
async def test_a_purge_needs_room_for_only_one_snapshot(own, was_cut_short):
    store, redis = own
    leave_room(redis, 1.75)
    if was_cut_short:
        await write_snapshot(store, "news", SNAPSHOT)
    redis.hset(KEYS.meta, mapping={"purge_by": 1, "erased_at_sequence": 3})
    await write_snapshot(store, "news", SNAPSHOT)
    assert (redis.hget(KEYS.meta, "purge_by"), redis.xlen(KEYS.journal)) == (None, 1)
    assert await read_snapshot(store, "news") == SNAPSHOT


async def test_a_snapshot_that_does_not_fit_leaves_no_draft(own):
    store, redis = own
    leave_room(redis, 0.5)
    with pytest.raises(StoreFull):
        await write_snapshot(store, "news", SNAPSHOT)
    assert (redis.keys("*draft*"), redis.xlen(KEYS.journal)) == ([], 3)
