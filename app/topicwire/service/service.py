"""One process's way to change streams. Reads need only `Service.queries`."""

import asyncio
import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from time import monotonic
from zoneinfo import ZoneInfo

from topicwire.detection.engine import Engine
from topicwire.domain.assignment import Match
from topicwire.domain.burst import Burst
from topicwire.domain.document import Document
from topicwire.domain.job import Job
from topicwire.encoders.catalogue import Catalogue
from topicwire.service.config import ServerConfig
from topicwire.service.jobs.analyses.results import Results
from topicwire.service.keyring import Keyring
from topicwire.service.outbound.pictures import Pictures
from topicwire.service.process import metrics
from topicwire.service.process.agenda import Agenda
from topicwire.service.process.archivist import Archivist
from topicwire.service.process.compute import LONG, compute
from topicwire.service.process.health import Health
from topicwire.service.process.indexing import Indexer
from topicwire.service.process.recovery import Recovery
from topicwire.service.process.shares import Places, Room
from topicwire.service.process.stores import open_archive
from topicwire.service.process.survey import Survey
from topicwire.service.process.upkeep import tidy_stream
from topicwire.service.process.warm_up import warm_up, warm_up_embeddings
from topicwire.service.reading.queries import Queries
from topicwire.service.reading.search import Search
from topicwire.service.reading.subscriptions import Subscriptions
from topicwire.service.writing.encoding import Encoded, StreamEncoding, check_encoder, refusal_of
from topicwire.service.writing.erasure import erase_document
from topicwire.service.writing.ingest import Intake, OtherZone, PackedReceipt, Result, size_of
from topicwire.service.writing.late_vectors import encode_missed
from topicwire.service.writing.nights import Reclustering
from topicwire.service.writing.replica import Replica
from topicwire.service.writing.settings import change_settings
from topicwire.sources.batch import parse_batch
from topicwire.sources.dropped_fields import dropped_fields
from topicwire.sources.records import parse_document
from topicwire.store.errors import NeedsRepair, NotFound, StoreError, StoreUnavailable
from topicwire.store.redis.queue import Queue
from topicwire.store.streams import StreamRecord, delete_stream, read_epoch, read_stream
from topicwire.store.timekeeping import keep_time
from topicwire.store.wall_clock import WallClock
from topicwire.text.prepared import prepare

logger = logging.getLogger(__name__)

_MANY_DOCUMENTS = 16
_BETWEEN_BATCHES_SECONDS = 0.5

# What reading a record costs, as so many bytes of text.
_RECORD_BYTES = 250


class _OpenStream:
    def __init__(self, replica: Replica, encoders: Catalogue) -> None:
        self.replica = replica
        self.encoding = StreamEncoding(encoders)
        self.reclustering = Reclustering(replica.store, replica.stream, replica)
        self.intake = Intake(self.replica, self.reclustering, self.encoding)
        self.users = 0
        self.last_used = monotonic()


class Service:
    """Holds working copies of the streams in use. A record is a document as parsed JSON."""

    def __init__(self, config: ServerConfig) -> None:
        if config.redis_url is None:
            raise ValueError("the service needs a Redis URL")
        self.config = config
        self.archive = open_archive(config.redis_url, config.database_url, config.data_dir)
        self.store = self.archive.store
        self.recovery = Recovery(self.archive, config.upkeep_seconds)
        self.store.clock = WallClock(config.clock_settle_seconds)
        self.queue = Queue(config.redis_url)
        self.outbound_queue = Queue(config.redis_url, is_outbound=True)
        self.health = Health(self.store, (self.queue, self.outbound_queue), config)
        # A parsed feed takes many times its size.
        self.reading_feeds = asyncio.Semaphore(4)
        self.pictures = Pictures(config.allow_private_addresses)
        self.subscriptions = Subscriptions(self.archive)
        self._survey = Survey(self.archive, config.upkeep_seconds)
        self.keyring = Keyring(self.store, self.archive.pairing)
        self.archivist = Archivist(self.archive, config)
        self.indexer = Indexer(self.archive, self.archivist, config)
        self.search = Search(self.archive, self.indexer, config)
        self.queries = Queries(self.archive, self.search)
        self.results = Results(self.archive)
        # A job asks for a place in every round. Together these leave some of a worker's 16 tasks to nights and upkeep.
        patience = 3 * config.upkeep_seconds + 1
        self.child_places = Places(config.concurrent_analyses, reserve=1, patience=patience)
        self.reclustering_places = Places(6, reserve=1, patience=patience)
        self._encoders = Catalogue(config)
        self._streams: dict[str, _OpenStream] = {}
        self._agenda = Agenda(self.store, config.upkeep_seconds)
        self._waiting_room = Room(config.max_waiting_documents, "documents")
        self._busy_until = 0.0

    @property
    def streams_in_memory(self) -> list[str]:
        return list(self._streams)

    async def start(self) -> None:
        """Raises `UnusableStore` if Redis or the database is unfit. One that is only away may come back."""
        try:
            await self.health.check_store()
            await keep_time(self.store)
        except StoreUnavailable as error:
            logger.warning("%s. Nothing can be done until it is back.", error)
        await asyncio.to_thread(warm_up)
        await asyncio.to_thread(self._encoders.load, self.config.encoder)
        if self.config.encoder != "none" or self.config.encoders:
            await asyncio.to_thread(warm_up_embeddings)
        try:
            await self.recovery.start()
        except StoreUnavailable as error:
            logger.warning("The stores will be checked once both answer: %s", error)
        await self.health.refresh()

    async def ingest(self, stream: str, record: object, *, replace: bool = False) -> PackedReceipt:
        (result,) = await self.ingest_batch(stream, [record], replace=replace)
        if isinstance(result, Exception):
            raise result
        return result

    async def ingest_batch(
        self,
        stream: str,
        records: Sequence[object],
        epoch: str | None = None,
        feed_id: str | None = None,
        *,
        replace: bool = False,
    ) -> list[Result]:
        """Store records in time order, and answer in the order given.

        Raises `NotFound` if the stream is deleted meanwhile, or since `epoch` was read from it.
        """
        await self.health.check_store_if_in_doubt()
        with self._room_for(len(records)), self._open(stream) as opened:
            self.archivist.note_documents(stream, len(records))
            if epoch is None and len(records) > 1:  # A single post is one commit: before a deletion, or after it.
                epoch = await read_epoch(self.store, stream)
            while True:
                with suppress(OtherZone):
                    return await self._ingest(stream, opened.intake, records, epoch, feed_id, replace)

    async def match(self, stream: str, record: object) -> Match:
        now, document = self.store.clock.now(), self._parse(record, await self._zone_of(stream))

        def ask(encoded: Encoded, engine: Engine) -> Match:
            state = engine.state
            ((prepared,),) = encoded.into(
                [[prepare(self._parse(record, state.settings.zone), state.languages)]], state.settings
            )
            if refusal := refusal_of(state, prepared):
                raise refusal
            return engine.match(prepared, now)

        with self._room_for(1), self._open(stream) as opened:
            return await opened.encoding.run(
                [document], lambda encoded: opened.replica.consult(partial(ask, encoded), size_of(document))
            )

    async def configure(self, stream: str, changes: Mapping[str, object]) -> bool:
        """Change the settings named. True if that created the stream."""
        await check_encoder(self._encoders, changes.get("encoder"))
        with self.replica(stream) as replica:
            return await replica.change(partial(change_settings, changes))

    async def bursts(self, stream: str, limit: int) -> list[Burst]:
        await self.archive.record(stream)
        with self.replica(stream) as replica:
            return await replica.consult(lambda engine: engine.bursts(limit), LONG)

    async def erase(self, stream: str, document_id: str) -> None:
        with self.replica(stream) as replica:
            await erase_document(replica, document_id, self.store.clock.now())

    @contextmanager
    def replica(self, stream: str) -> Iterator[Replica]:
        """The stream's working copy, kept in memory while in use. Its user counts as a waiting document."""
        with self._room_for(1), self._open(stream) as opened:
            yield opened.replica

    async def recluster(self, stream: str, job: Job) -> None:
        with self._open(stream) as opened:
            await opened.reclustering.run(job)

    async def encode_missed(self, stream: str) -> None:
        with self._open(stream) as opened:
            await encode_missed(opened.replica, self._encoders)

    async def unfinished_night(self, record: StreamRecord) -> Job | None:
        opened = self._streams.get(record.name) or self._opened(record.name)
        return await opened.reclustering.unfinished_night(record)

    async def delete(self, stream: str) -> None:
        epoch = (await self.archive.record(stream)).epoch
        with suppress(StoreError):  # The database can note the deletion only of a stream that it has.
            await self.archive.read_in_haste(stream, lambda _: None)
        await delete_stream(self.store, stream, epoch)
        self._streams.pop(stream, None)
        with suppress(StoreError):  # So that a lost Redis cannot undo it. Otherwise the next round tells the database.
            await self.archive.check_history(stream)

    async def keep_up(self) -> None:
        """Do the upkeep again and again, until cancelled."""
        while True:
            await asyncio.sleep(self.config.upkeep_seconds)
            await self.health.refresh()
            await self.upkeep()

    async def keep_indexing(self) -> None:
        """Keep the database up to date, until cancelled."""
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self.archivist.keep())
            tasks.create_task(self.indexer.follow(self._is_busy))

    async def upkeep(self) -> None:
        """Tidy the streams in memory, and let go of the idle ones."""
        due = list(self._streams)
        with suppress(StoreError):  # In a cluster, these streams may be served while the list of all is not.
            await keep_time(self.store)
            due = await self._agenda.begin_round()
        for name in due:
            if opened := self._streams.get(name):
                self._agenda.rest(name, await self._tidy(name, opened.replica))
        idle_since = monotonic() - self.config.idle_seconds
        self._streams = {name: s for name, s in self._streams.items() if s.users or s.last_used > idle_since}

    async def tidy(self, stream: str) -> None:
        """Tidy a stream without keeping it in memory."""
        await self._tidy(stream, self._passing_replica(stream))

    async def refresh_metrics(self) -> None:
        await self._survey.refresh()
        metrics.WAITING_DOCUMENTS.set(self._waiting_room.total)
        metrics.STREAMS_IN_MEMORY.set(len(self._streams))

    async def close(self) -> None:
        await self._survey.close()
        await self.subscriptions.close()
        for opened in list(self._streams.values()):
            await opened.intake.drain()
        self.search.close()
        await self.recovery.close()
        await self.archive.close()
        await self.queue.close()
        await self.outbound_queue.close()
        await self.store.close()

    def _passing_replica(self, stream: str) -> Replica:
        """The one in memory, or else one that is not kept."""
        return self._streams[stream].replica if stream in self._streams else Replica(self.archive, stream)

    async def _tidy(self, stream: str, replica: Replica) -> float:
        """Returns when more is due."""
        try:
            await keep_time(self.store)
            return await tidy_stream(replica, self.store.clock.trusted(), self.config)
        except (NotFound, NeedsRepair):
            pass
        except Exception as error:  # One stream's trouble must not end the upkeep of all.
            logger.warning("Upkeep of %s failed: %s", stream, error, exc_info=not isinstance(error, StoreError))
        return 0

    async def _ingest(
        self,
        stream: str,
        intake: Intake,
        records: Sequence[object],
        epoch: str | None,
        feed_id: str | None,
        replace: bool,
    ) -> list[Result]:
        zone = intake.zone
        documents, errors = await compute(
            _RECORD_BYTES * len(records), parse_batch, records, partial(self._parse, zone=zone)
        )
        # With no document to submit, nothing else would find that `IST` was refused only for want of the right zone.
        if not documents and (own := await self._zone_of(stream)).key != zone.key:
            intake.zone = own
            raise OtherZone
        receipts = await intake.submit(list(documents.values()), zone, self.store.clock.now(), epoch, feed_id, replace)
        results = errors | dict(zip(documents, receipts, strict=True))
        for index, document in () if feed_id else documents.items():
            if isinstance(one := results[index], PackedReceipt) and (lost := dropped_fields(records[index], document)):
                results[index] = one._replace(warnings=(*one.warnings, lost))
        _count(results.values())
        return [results[index] for index in range(len(records))]

    async def _zone_of(self, stream: str) -> ZoneInfo:
        try:
            return (await read_stream(self.store, stream)).settings.zone
        except NotFound:
            return ZoneInfo("UTC")

    def _opened(self, stream: str) -> _OpenStream:
        return _OpenStream(
            Replica(self.archive, stream, self.config.encoder, self.config.max_outbox_bytes), self._encoders
        )

    def _parse(self, record: object, zone: ZoneInfo) -> Document:
        return parse_document(record, zone, max_depth=self.config.max_metadata_depth)

    @contextmanager
    def _open(self, stream: str) -> Iterator[_OpenStream]:
        if stream not in self._streams:
            self._streams[stream] = self._opened(stream)
        opened = self._streams[stream]
        opened.users += 1
        try:
            yield opened
        finally:
            opened.users -= 1
            opened.last_used = monotonic()

    @contextmanager
    def _room_for(self, count: int) -> Iterator[None]:
        """A batch is let in whole or not at all."""
        with self._waiting_room.holding(count):
            try:
                yield
            finally:
                if self._waiting_room.total >= _MANY_DOCUMENTS:
                    self._busy_until = monotonic() + _BETWEEN_BATCHES_SECONDS

    def _is_busy(self) -> bool:
        """Whether indexing would take time from posts."""
        if self.archivist.process_id:
            return False
        return self._waiting_room.total >= _MANY_DOCUMENTS or monotonic() < self._busy_until


def _count(results: Iterable[Result]) -> None:
    names = ("refused" if isinstance(one, Exception) else "created" if one.created else "known" for one in results)
    for name, count in Counter(names).items():
        metrics.DOCUMENTS.labels(name).inc(count)
