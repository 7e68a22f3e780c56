"""Metrics of the streams in Redis. Every process reports them, so they outlast the workers that they watch."""

import asyncio
import logging
from contextlib import suppress
from datetime import datetime
from heapq import nlargest
from time import monotonic
from typing import NamedTuple

from prometheus_client import Gauge

from topicwire.archive.archive import Archive
from topicwire.archive.documents import largest_share
from topicwire.service.process.agenda import Agenda
from topicwire.service.process.metrics import REGISTRY
from topicwire.store.errors import ArchiveUnavailable, NeedsRepair, NotFound, StoreError, UnusableStore
from topicwire.store.jobs import unfinished_jobs
from topicwire.store.streams import StreamRecord, read_stream

logger = logging.getLogger(__name__)

# Callers name streams, so only those with the highest values get a series.
STREAMS_SHOWN = 20
_LATEST_DOCUMENTS = 500
# In fewer, one story may well be most of the news.
_FEWEST_DOCUMENTS = 100
_PATIENCE_SECONDS = 2


def _gauge(name: str, meaning: str, *labels: str) -> Gauge:
    return Gauge(f"topicwire_{name}", meaning, labels, registry=REGISTRY)


_STORE_UP = _gauge("store_up", "1 if Redis served the last survey.")
_STORE_MEMORY = _gauge("store_memory_ratio", "Memory used over maxmemory, on the fullest Redis; 0 with no limit.")
_STREAMS = _gauge("streams", "Streams stored.")
_JOBS = _gauge("unfinished_jobs", "Jobs queued or running.", "stream")
_NIGHT_AGE = _gauge("nightly_step_age_seconds", "Time since a re-clustering last succeeded.", "stream")
_SHARE = _gauge(
    "largest_topic_ratio", f"The largest topic's share of the latest {_LATEST_DOCUMENTS} documents.", "stream"
)


class _Reading(NamedTuple):
    record: StreamRecord
    jobs: int
    largest_share: float | None

    def figures(self, now: datetime) -> dict[Gauge, float | None]:
        return {_JOBS: self.jobs, _NIGHT_AGE: _night_age(self.record, now), _SHARE: self.largest_share}


class Survey:
    """Reads the streams that may have changed, at most once in `seconds` however often it is asked."""

    def __init__(self, archive: Archive, seconds: float) -> None:
        self._archive, self._store = archive, archive.store
        self._seconds = seconds
        self._fresh_until = 0.0
        self._agenda = Agenda(archive.store, seconds)
        self._readings: dict[str, _Reading] = {}
        self._task: asyncio.Task[None] | None = None

    async def refresh(self) -> None:
        """A survey that takes long goes on in the background, and the last one's figures stand meanwhile."""
        if self._task is None or (self._task.done() and monotonic() >= self._fresh_until):
            self._task = asyncio.create_task(self._run())
        await asyncio.wait([self._task], timeout=_PATIENCE_SECONDS)

    async def close(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])

    async def _run(self) -> None:
        try:
            await self._read_all()
            _STORE_UP.set(1)
        except Exception as error:
            logger.warning("The survey of streams failed: %s", error, exc_info=not isinstance(error, StoreError))
            _STORE_UP.set(0)
        self._fresh_until = monotonic() + self._seconds

    async def _read_all(self) -> None:
        _STORE_MEMORY.set(await self._store.memory_share())
        for stream in await self._agenda.begin_round():
            self._readings.pop(stream, None)
            with suppress(NotFound, NeedsRepair, UnusableStore):  # Deleted meanwhile, or a later release's.
                self._readings[stream] = await self._read(await read_stream(self._store, stream))
                self._agenda.rest(stream)
        self._readings = {stream: self._readings[stream] for stream in self._agenda.streams & self._readings.keys()}
        now = self._store.clock.now()
        figures = {stream: reading.figures(now) for stream, reading in self._readings.items()}
        _STREAMS.set(len(figures))
        for gauge in (_JOBS, _NIGHT_AGE, _SHARE):
            values = [(value, stream) for stream, known in figures.items() if (value := known[gauge]) is not None]
            gauge.clear()
            for value, stream in nlargest(STREAMS_SHOWN, values):
                gauge.labels(stream).set(value)

    async def _read(self, record: StreamRecord) -> _Reading:
        share = None
        if record.document_count >= _FEWEST_DOCUMENTS:
            with suppress(ArchiveUnavailable):
                share = await self._archive.read_in_haste(record.name, largest_share, _LATEST_DOCUMENTS)
        return _Reading(record, len(await unfinished_jobs(self._store, record.name)), share)


def _night_age(record: StreamRecord, now: datetime) -> float | None:
    """None where no night is to be expected: the clock of a replay that has ended stands still."""
    if not record.settings.recluster or not (record.is_live or record.day != record.day_done):
        return None
    return (now - (record.reclustered_at or record.created_at)).total_seconds()
