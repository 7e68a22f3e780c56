"""Chores that keep a stream current, quick to load and within its retention. Any process may do them, at any time."""

import math
from datetime import UTC, datetime, time, timedelta
from functools import partial
from zoneinfo import ZoneInfo

from topicwire.service.compute import LONG
from topicwire.service.config import ServerConfig
from topicwire.service.erasure import expire_documents
from topicwire.service.nights import start_night
from topicwire.service.replica import Replica, Transaction
from topicwire.store.connection import Store
from topicwire.store.events import trim_events
from topicwire.store.jobs import trim_jobs
from topicwire.store.results import erase_unused_words
from topicwire.store.snapshots import write_snapshot
from topicwire.store.streams import StreamRecord, read_stream
from topicwire.store.tuning import trim_corrections

_CLOCK_STEP = timedelta(hours=1)


async def tidy_stream(store: Store, stream: str, replica: Replica, now: datetime, config: ServerConfig) -> float:
    """Do all that is due, loading the detector only if that needs it. Returns `next_upkeep` as it was before."""
    record = await read_stream(store, stream)
    await trim_logs(store, record, now)
    if _next_clock_step(record, config) <= now.timestamp():
        await replica.amend(partial(_let_time_pass, now), size=LONG)
    if (days := record.settings.retention_days) and _next_expiry(record) < now.timestamp():
        await expire_documents(store, stream, replica, now - timedelta(days=days), now)
    if _next_snapshot(record, config) <= now.timestamp():
        snapshot = await replica.snapshot()
        if (await read_stream(store, stream)).purge_by:  # Storing the snapshot will count as the purge.
            await erase_unused_words(store, stream)
        await write_snapshot(store, stream, snapshot)
    return next_upkeep(record, config)


async def trim_logs(store: Store, record: StreamRecord, now: datetime) -> None:
    before = now - timedelta(days=record.settings.event_retention_days)
    await trim_events(store, record.name, before)
    await trim_jobs(store, record.name, before)
    if days := record.settings.retention_days:  # Their documents are all gone by then.
        await trim_corrections(store, record.name, now - timedelta(days=days))


def next_upkeep(record: StreamRecord, config: ServerConfig) -> float:
    """When `tidy_stream` has more to do than `trim_logs`, if nothing is written meanwhile."""
    return min(_next_expiry(record), _next_clock_step(record, config), _next_snapshot(record, config))


def _next_expiry(record: StreamRecord) -> float:
    if record.settings.retention_days is None or record.first_arrival is None:
        return math.inf
    return record.first_arrival.timestamp() + timedelta(days=record.settings.retention_days).total_seconds()


def _next_snapshot(record: StreamRecord, config: ServerConfig) -> float:
    # Waiting for the journal to near the last snapshot's size keeps the cost per document level.
    if record.backlog_bytes >= max(config.snapshot_after_bytes, record.snapshot_bytes // 2):
        return 0
    return record.purge_by.timestamp() if record.purge_by else math.inf


def _next_clock_step(record: StreamRecord, config: ServerConfig) -> float:
    """A live stream that has gone quiet has its clock moved on each hour, and at midnight."""
    if not record.is_live or record.clock is None:
        return math.inf
    quiet_at = record.last_arrival.timestamp() + config.quiet_seconds if record.last_arrival else 0
    midnight = _midnight_after(record.day, record.settings.zone).timestamp() if record.day else 0
    return max(quiet_at, min((record.clock + _CLOCK_STEP).timestamp(), midnight))


def _midnight_after(day: int, zone: ZoneInfo) -> datetime:
    return datetime.combine(datetime.fromordinal(day + 1), time(), zone).astimezone(UTC)


def _let_time_pass(now: datetime, transaction: Transaction) -> None:
    engine, state = transaction.engine, transaction.engine.state
    if state.day and state.filed > state.reviewed and start_night(transaction):
        # After a long downtime the last documents get their night first, or they would leave the window without one.
        engine.apply(engine.pass_time(min(now, _midnight_after(state.day, state.settings.zone))))
    if start_night(transaction):
        engine.apply(engine.pass_time(now))
        start_night(transaction)
