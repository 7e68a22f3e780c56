"""Chores that keep a stream current, quick to load and within its retention. Any process may do them, at any time."""

from datetime import UTC, datetime, time, timedelta
from functools import partial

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


async def tidy_stream(store: Store, stream: str, replica: Replica, now: datetime, config: ServerConfig) -> None:
    """Do all that is due. The detector is loaded only if that needs it."""
    record = await read_stream(store, stream)
    await trim_logs(store, record, now)
    if _has_gone_quiet(record, now, config):
        await replica.amend(partial(_let_time_pass, now), size=LONG)
    if before := _expired_before(record, now):
        await expire_documents(store, stream, replica, before, now)
    if _needs_snapshot(record, now, config):
        snapshot = await replica.snapshot()
        if (await read_stream(store, stream)).purge_by:  # Storing the snapshot will count as the purge.
            await erase_unused_words(store, stream)
        await write_snapshot(store, stream, snapshot)


async def trim_logs(store: Store, record: StreamRecord, now: datetime) -> None:
    before = now - timedelta(days=record.settings.event_retention_days)
    await trim_events(store, record.name, before)
    await trim_jobs(store, record.name, before)
    if days := record.settings.retention_days:  # Their documents are all gone by then.
        await trim_corrections(store, record.name, now - timedelta(days=days))


def needs_detector(record: StreamRecord, now: datetime, config: ServerConfig) -> bool:
    """Whether `tidy_stream` has more to do than `trim_logs`."""
    has_expired = _expired_before(record, now) is not None
    return has_expired or _has_gone_quiet(record, now, config) or _needs_snapshot(record, now, config)


def _expired_before(record: StreamRecord, now: datetime) -> datetime | None:
    """The start of the stream's retention, if it holds a document from before that."""
    if record.settings.retention_days is None or record.first_arrival is None:
        return None
    start = now - timedelta(days=record.settings.retention_days)
    return start if record.first_arrival < start else None


def _needs_snapshot(record: StreamRecord, now: datetime, config: ServerConfig) -> bool:
    # Waiting for the journal to near the last snapshot's size keeps the cost per document level.
    is_long = record.backlog_bytes >= max(config.snapshot_after_bytes, record.snapshot_bytes // 2)
    return is_long or (record.purge_by is not None and record.purge_by <= now)


def _has_gone_quiet(record: StreamRecord, now: datetime, config: ServerConfig) -> bool:
    if not record.is_live or record.clock is None:
        return False
    if record.last_arrival and (now - record.last_arrival).total_seconds() < config.quiet_seconds:
        return False
    return now - record.clock >= _CLOCK_STEP or now.astimezone(record.settings.zone).toordinal() != record.day


def _let_time_pass(now: datetime, transaction: Transaction) -> None:
    engine, state = transaction.engine, transaction.engine.state
    if state.day and state.filed > state.reviewed and start_night(transaction):
        # After a long downtime the last documents get their night first, or they would leave the window without one.
        midnight = datetime.combine(datetime.fromordinal(state.day + 1), time(), state.settings.zone)
        engine.apply(engine.pass_time(min(now, midnight.astimezone(UTC))))
    if start_night(transaction):
        engine.apply(engine.pass_time(now))
        start_night(transaction)
