"""A stream's scheduled briefings."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime

from pydantic import TypeAdapter

from topicwire.domain.briefing import BriefingParameters
from topicwire.domain.schedule import Weekday
from topicwire.store.errors import NotFound
from topicwire.store.redis.connection import Store
from topicwire.store.redis.records import pack_fields, unpack_fields
from topicwire.store.stream_keys import cause_of_pause


@dataclass(frozen=True, slots=True, kw_only=True)
class ScheduleRecord:
    """No slot up to `settled_at` is due any more. `sending_since` is set while a briefing is on its way.

    `packed` is the record as it was read.
    """

    id: str
    channel: str
    at: str
    days: list[Weekday]
    parameters: BriefingParameters
    enabled: bool
    key_id: str | None = None
    created_at: datetime
    settled_at: datetime
    covered_until: datetime | None = None
    sending_since: datetime | None = None
    retry_at: datetime | None = None
    failures: int = 0
    last_sent_at: datetime | None = None
    last_error: str | None = None
    packed: bytes


_RECORD = TypeAdapter(ScheduleRecord)


async def add_schedule(store: Store, stream: str, id: str, fields: Mapping[str, object], most: int) -> bool:
    """False if it would exceed `most`."""
    return bool(await store.run("add_record", stream, "schedules", id, pack_fields({**fields, "id": id}), most))


async def read_schedules(store: Store, stream: str) -> list[ScheduleRecord]:
    return [await _as_its_key_allows(store, _record(packed)) for packed in await store.run("read_schedules", stream)]


async def read_schedule(store: Store, stream: str, id: str) -> ScheduleRecord:
    for record in await read_schedules(store, stream):
        if record.id == id:
            return record
    raise _no_schedule(stream, id)


async def edit_schedule(store: Store, stream: str, id: str, changes: Mapping[str, object]) -> None:
    if not await store.run("edit_schedule", stream, id, pack_fields(changes), ""):
        raise _no_schedule(stream, id)


async def edit_if_unchanged(store: Store, stream: str, record: ScheduleRecord, changes: Mapping[str, object]) -> bool:
    """Of several who have read the same record, one succeeds."""
    return bool(await store.run("edit_schedule", stream, record.id, pack_fields(changes), record.packed))


async def delete_schedule(store: Store, stream: str, id: str) -> None:
    if not await store.run("delete_schedule", stream, id):
        raise _no_schedule(stream, id)


async def _as_its_key_allows(store: Store, record: ScheduleRecord) -> ScheduleRecord:
    if not (cause := await cause_of_pause(store, record.key_id)):
        return record
    cause = f"{cause}. Check its channel, then enable it with a valid key"
    return replace(record, enabled=False, sending_since=None, last_error=cause)


def _record(packed: bytes) -> ScheduleRecord:
    """A briefing's parameters are stored as fields of their own, so that two edits keep each other's."""
    stored = unpack_fields(packed)
    parameters = BriefingParameters.model_construct(**{name: stored[name] for name in BriefingParameters.model_fields})
    return _RECORD.validate_python(stored | {"parameters": parameters, "packed": packed})


def _no_schedule(stream: str, id: str) -> NotFound:
    return NotFound(f"stream {stream!r} has no schedule {id!r}")
