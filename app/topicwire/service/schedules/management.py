"""What users do with a schedule."""

import secrets
from contextlib import suppress
from datetime import timedelta

from topicwire.archive.topics import survivor_of
from topicwire.domain.page import Page
from topicwire.domain.schedule import Schedule, ScheduleStatus
from topicwire.domain.stream_key import StreamKey
from topicwire.search.query import parse_query
from topicwire.service.errors import InvalidFields, LimitReached
from topicwire.service.outbound.channels import check_channel, check_may_send
from topicwire.service.reading.queries import page_by_age
from topicwire.service.schedules.sending import next_time
from topicwire.service.service import Service
from topicwire.store.errors import NotFound
from topicwire.store.redis.pages import Json
from topicwire.store.schedules import (
    ScheduleRecord,
    add_schedule,
    delete_schedule,
    edit_schedule,
    read_schedule,
    read_schedules,
)
from topicwire.store.streams import read_stream
from topicwire.store.watches import read_watches

MOST_SCHEDULES = 100
_LONGEST_SENDING = timedelta(minutes=10)
_CUT_SHORT = "a worker stopped while it was sending, so the briefing may not have arrived. The next one has its news"


async def create_schedule(service: Service, stream: str, fields: Json, key: StreamKey | None = None) -> Schedule:
    """Briefings are sent from its next slot on, for as long as the stream `key` is valid."""
    await _check(service, stream, fields, key)
    id, now = secrets.token_hex(8), service.store.clock.now()
    fields = fields | {"created_at": now, "settled_at": now, "key_id": key and key.id}
    while True:
        with suppress(NotFound):
            if await add_schedule(service.store, stream, id, fields, MOST_SCHEDULES):
                return await get_schedule(service, stream, id)
            raise LimitReached(f"a stream can have {MOST_SCHEDULES} schedules")
        await service.configure(stream, {})


async def change_schedule(service: Service, stream: str, id: str, changes: Json, key: StreamKey | None) -> Schedule:
    """A new time counts from now, so that it makes no past slot due. A briefing that has failed is tried again.

    A schedule belongs to the key that last added it, changed its channel, or enabled it.
    """
    record, now = await read_schedule(service.store, stream, id), service.store.clock.now()
    before = record.parameters.model_dump() | {
        name: getattr(record, name) for name in ("channel", "at", "days", "enabled")
    }
    if changes != {"enabled": False}:
        check_may_send(key, changes.get("channel", record.channel))
    changes = {name: value for name, value in changes.items() if value != before[name]}
    # An excluded topic may have expired since, and must not stop a user from excluding one more.
    added = [id for id in changes.get("exclude", ()) if id not in before["exclude"]]
    await _check(service, stream, changes | {"exclude": added}, key)
    if (after := before | changes)["q"] and after["watch"]:
        raise InvalidFields("q", "a watch has its own query: empty one of the two")
    if changes.keys() & {"at", "days", "enabled"}:
        changes["settled_at"] = max(now, record.settled_at)
    if "channel" in changes or changes.get("enabled"):
        changes |= {"enabled": after["enabled"], "key_id": key and key.id}
    if record.retry_at:
        changes["retry_at"] = now
    await edit_schedule(service.store, stream, id, changes)
    return await get_schedule(service, stream, id)


async def remove_schedule(service: Service, stream: str, id: str) -> None:
    await delete_schedule(service.store, stream, id)


async def get_schedule(service: Service, stream: str, id: str) -> Schedule:
    return await _shown(service, stream, await read_schedule(service.store, stream, id))


async def list_schedules(service: Service, stream: str, after: str | None, limit: int) -> Page[Schedule]:
    records = await read_schedules(service.store, stream)
    return page_by_age([await _shown(service, stream, record) for record in records], after, limit)


async def _check(service: Service, stream: str, fields: Json, key: StreamKey | None) -> None:
    if "channel" in fields:
        check_channel(service.config.channels, fields["channel"], key)
    if fields.get("q"):
        parse_query(fields["q"])
    for watch_id in fields.get("watch", ()):
        await service.queries.watch(stream, watch_id)
    for topic_id in fields.get("exclude", ()):
        await service.archive.read(stream, survivor_of, topic_id)


async def _shown(service: Service, stream: str, record: ScheduleRecord) -> Schedule:
    settings, watch_ids = (await read_stream(service.store, stream)).settings, set(record.parameters.watch)
    is_cut_short = record.sending_since and record.sending_since < service.store.clock.now() - _LONGEST_SENDING
    error = _CUT_SHORT if is_cut_short else record.last_error
    status: ScheduleStatus = "failing" if error else "working" if record.last_sent_at else "waiting"
    if len(await read_watches(service.store, stream, watch_ids)) < len(watch_ids):
        status = "watch_deleted"
    return Schedule(
        id=record.id,
        channel=record.channel,
        at=record.at,
        days=record.days,
        timezone=settings.timezone,
        **record.parameters.model_dump(),
        enabled=record.enabled,
        status=status if record.enabled else "paused",
        created_at=record.created_at,
        next_at=next_time(record, settings.zone) if record.enabled else None,
        covered_until=record.covered_until,
        last_sent_at=record.last_sent_at,
        last_error=error,
        key_id=record.key_id,
    )
