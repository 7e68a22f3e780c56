"""Chores that keep a stream current, quick to load and within its retention. Any process may do them, at any time."""

import logging
import math
from datetime import datetime, timedelta
from functools import partial
from time import time

from topicwire.archive.database import note_erasure
from topicwire.service.config import ServerConfig
from topicwire.service.jobs.analyses.rare_words import erase_unused_words
from topicwire.service.process.compute import LONG
from topicwire.service.writing.erasure import expire_documents
from topicwire.service.writing.replica import Replica
from topicwire.service.writing.stream_clock import is_in_future, let_time_pass, next_step, turn_back
from topicwire.store.events import trim_events
from topicwire.store.jobs import trim_jobs
from topicwire.store.redis.connection import Store
from topicwire.store.snapshots import write_snapshot
from topicwire.store.streams import StreamRecord, read_stream
from topicwire.store.writes import PURGE_DELAY

logger = logging.getLogger(__name__)

_QUICKLY_REPLAYED_BYTES = 16 * 1024 * 1024


async def tidy_stream(replica: Replica, now: datetime, config: ServerConfig) -> float:
    """Do all that is due, loading the detector only if that needs it. Returns `next_upkeep` as it was before.

    Things expire by `now`, so it must be a time that can be trusted.
    """
    store, stream = replica.store, replica.stream
    record, present = await read_stream(store, stream), max(now, store.clock.now())
    await trim_logs(store, record, now)
    if is_in_future(record.clock, present) and store.clock.is_settled:
        logger.warning("The clock of stream %s is turned back from %s, which is in the future", stream, record.clock)
        await replica.amend(partial(turn_back, present), size=LONG)
    elif next_step(record, config.quiet_seconds, present) <= now.timestamp():
        await replica.amend(partial(let_time_pass, now), size=LONG)
    if (days := record.settings.retention_days) and _next_expiry(record) < now.timestamp():
        await expire_documents(replica, now - timedelta(days=days), present)
    if _next_snapshot(record, config, present) <= present.timestamp():
        snapshot = await replica.snapshot()
        if is_purge := (await read_stream(store, stream)).purge_by is not None:
            await erase_unused_words(replica.archive, stream)
        await write_snapshot(store, stream, snapshot)
        if is_purge:  # Redis's files still have the words, and the database's purge has them written again.
            await replica.archive.write(stream, lambda view: note_erasure(view.connection, time()))
    return next_upkeep(record, config, present)


async def trim_logs(store: Store, record: StreamRecord, now: datetime) -> None:
    before = now - timedelta(days=record.settings.event_retention_days)
    await trim_events(store, record.name, before)
    await trim_jobs(store, record.name, before)


def next_upkeep(record: StreamRecord, config: ServerConfig, now: datetime) -> float:
    """When `tidy_stream` has more to do than `trim_logs`, if nothing is written meanwhile."""
    step = 0 if is_in_future(record.clock, now) else next_step(record, config.quiet_seconds, now)
    return min(_next_expiry(record), step, _next_snapshot(record, config, now))


def _next_expiry(record: StreamRecord) -> float:
    if record.settings.retention_days is None or record.first_arrival is None:
        return math.inf
    return record.first_arrival.timestamp() + timedelta(days=record.settings.retention_days).total_seconds()


def _next_snapshot(record: StreamRecord, config: ServerConfig, now: datetime) -> float:
    # A snapshot's cost grows with its size, so a larger one waits for more journal. But a restart replays that journal.
    enough = min(record.snapshot_bytes // 2, _QUICKLY_REPLAYED_BYTES + record.snapshot_bytes // 128)
    if record.backlog_bytes >= max(config.snapshot_after_bytes, enough):
        return 0
    if record.purge_by is None:
        return math.inf
    return 0 if is_in_future(record.purge_by - PURGE_DELAY, now) else record.purge_by.timestamp()
