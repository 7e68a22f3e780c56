"""Everything that one commit writes to Redis, beside its entries in the journal and the outbox."""

from datetime import datetime, timedelta

import orjson

from topicwire.domain.event import EventType
from topicwire.domain.settings import StreamSettings
from topicwire.domain.tuning import TunedWeights
from topicwire.store.jobs import JobEdit
from topicwire.store.journal import ERASED, Nights
from topicwire.store.redis.connection import Argument, Command
from topicwire.store.redis.layout import FORMAT_VERSION, keys_of
from topicwire.store.redis.pages import Json

# What an entry costs to keep and to replay, beyond its effects.
_ENTRY_OVERHEAD_BYTES = 128
# Updates and expiry never end, so they must not cost a snapshot every round.
PURGE_DELAY = timedelta(hours=1)


class Writes:
    """Collects commands for the commit script, in `commands`. Nothing is sent from here."""

    def __init__(self, stream: str) -> None:
        self.commands: list[Command] = []
        self._keys = keys_of(stream)

    def create_stream(self, epoch: str, now: datetime) -> None:
        self._add("HSET", self._keys.meta, "format", FORMAT_VERSION, "epoch", epoch)
        self._add("keep", "meta", "created_at", now.isoformat())

    def set_settings(self, settings: StreamSettings) -> None:
        self._add("keep", "meta", "settings", settings.model_dump_json())

    def set_weights(self, weights: TunedWeights | None, now: datetime) -> None:
        self._add("keep", "meta", "weights", *([orjson.dumps(weights)] if weights else []))
        self._add("keep", "meta", "tuned_at", *([now.timestamp()] if weights else []))

    def set_clock(self, clock: float, day: int, is_live: bool) -> None:
        self._add("HSET", self._keys.meta, "clock", float(clock), "day", day, "is_live", int(is_live))

    def set_nights(self, nights: Nights) -> None:
        self._add("HSET", self._keys.meta, "plans", nights.plans)
        if nights.day_done is not None:
            self._add("HSET", self._keys.meta, "day_done", nights.day_done)

    def edit_job(self, edit: JobEdit) -> None:
        self._add("edit_job", *edit)

    def set_fingerprint(self, digest: str, fingerprint: str) -> None:
        self._add("HSET", self._keys.fingerprints, digest, fingerprint)

    def set_unencoded(self, digest: str, is_waiting: bool) -> None:
        if is_waiting:
            self._add("ZADD", self._keys.unencoded, 0, digest)
        else:
            self._add("ZREM", self._keys.unencoded, digest)

    def count_arrivals(self, count: int, first: float, last: float) -> None:
        self._add("HINCRBY", self._keys.meta, "document_count", count)
        self._add("HSETNX", self._keys.meta, "first_arrival", first)
        self._add("HSET", self._keys.meta, "last_arrival", last)

    def set_first_arrival(self, time: float | None) -> None:
        """No document came before it."""
        self._add("HDEL", self._keys.meta, "first_arrival")
        if time is not None:
            self._add("HSET", self._keys.meta, "first_arrival", time)

    def remove_document(self, digest: str, is_erasure: bool) -> None:
        """An erased document's id is refused from then on."""
        self._add("HINCRBY", self._keys.meta, "document_count", -1)
        self.set_watched(digest, None)
        if is_erasure:
            self.set_fingerprint(digest, ERASED)
        else:
            self._add("HDEL", self._keys.fingerprints, digest)

    def set_watched(self, name: str, record: Json | None) -> None:
        """What watches know of a topic or a document: see `service/watches/alerts.py`."""
        self._add("keep", "watched", name, *([orjson.dumps(record)] if record else []))

    def add_event(self, kind: EventType, data: Json) -> None:
        self._add("add_event", kind, orjson.dumps(data))

    def purge_soon(self, now: datetime) -> None:
        """Have a snapshot replace the journal up to this commit."""
        self._add("purge_by", int(now.timestamp()), "soon")

    def purge_later(self, now: datetime) -> None:
        """The same, within an hour."""
        self._add("purge_by", int((now + PURGE_DELAY).timestamp()), "later")

    def count_entry(self, effects: bytes) -> None:
        self._add("HINCRBY", self._keys.meta, "backlog_bytes", len(effects) + _ENTRY_OVERHEAD_BYTES)

    def _add(self, *command: Argument) -> None:
        self.commands.append(command)
