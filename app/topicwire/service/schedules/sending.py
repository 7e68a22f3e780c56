"""Sends each slot's briefing once.

A worker makes the briefing, *claims* the slot, and only then sends. Of several workers one gets the claim, and it
outlasts a restart. A mail cannot be taken back, so a worker that dies after its claim is not repeated. No news is lost
by that, since `covered_until` moves only after a success.
"""

import logging
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta, tzinfo

from topicwire.archive.topics import read_survivors
from topicwire.domain.briefing import Briefing
from topicwire.domain.channel import Letter
from topicwire.domain.schedule import slot_after, slot_before
from topicwire.domain.stream_key import StreamKey
from topicwire.service.errors import ChannelFailed, NoSubject, Refusal
from topicwire.service.outbound.channels import check_may_send, send_letter
from topicwire.service.outbound.http import RequestFailed
from topicwire.service.reading.briefings.making import make_briefing
from topicwire.service.service import Service
from topicwire.store.errors import ArchiveUnavailable
from topicwire.store.schedules import ScheduleRecord, edit_if_unchanged, edit_schedule, read_schedule
from topicwire.store.streams import read_stream
from topicwire.store.watches import read_watches

logger = logging.getLogger(__name__)

Writer = Callable[[Briefing, str], Letter]

# A clock that goes back by less than this repeats no briefing. After a longer way back, waiting would miss too many.
_LONGEST_WAY_BACK = timedelta(days=2)


def next_time(record: ScheduleRecord, zone: tzinfo) -> datetime:
    slot = slot_after(record.settled_at, record.at, record.days, zone)
    return min(slot, record.retry_at or slot)


def is_ahead(record: ScheduleRecord, now: datetime) -> bool:
    """Whether a wrong clock has left it in the future."""
    return record.settled_at > now + _LONGEST_WAY_BACK


async def send_if_due(service: Service, stream: str, id: str, write: Writer) -> None:
    """After a downtime, one briefing stands for all the slots that were missed."""
    store = service.store
    record, zone = await read_schedule(store, stream, id), (await read_stream(store, stream)).settings.zone
    if is_ahead(record, now := store.clock.now()):
        await edit_if_unchanged(store, stream, record, {"settled_at": now, "retry_at": None})
        return
    if not record.enabled or next_time(record, zone) > min(now, store.clock.trusted()):
        return
    is_retry = slot_after(record.settled_at, record.at, record.days, zone) > now
    claim = {"settled_at": max(now, record.settled_at), "retry_at": None, "failures": record.failures * is_retry}
    try:
        letter, until = await _letter(service, stream, record, write)
        if await edit_if_unchanged(store, stream, record, claim | {"sending_since": now}):
            await _send(service, stream, record, letter, until)
    except (Refusal, ArchiveUnavailable) as error:
        logger.warning("Schedule %s of stream %s failed: %s", id, stream, str(error))
        failures, delays = record.failures * is_retry, service.config.webhook_retry_seconds
        retry_at = store.clock.now() + timedelta(seconds=delays[failures]) if failures < len(delays) else None
        failure = {"retry_at": retry_at, "failures": failures + 1, "sending_since": None, "last_error": str(error)}
        if isinstance(error, ChannelFailed):
            await edit_schedule(store, stream, id, failure)
            return
        # Before the claim, which another worker may have got meanwhile.
        is_own = await edit_if_unchanged(store, stream, record, claim | failure)
        if is_own and isinstance(error, NoSubject) and record.last_error != str(error):
            with suppress(RequestFailed):  # Its readers would take silence for a day without news.
                await send_letter(service.config.channels, record.channel, _last_letter(stream, record))


def _last_letter(stream: str, record: ScheduleRecord) -> Letter:
    return Letter(
        f"Stopped: {record.parameters.title or f'briefing of {stream}'}",
        f"The briefing at {record.at} has stopped, because its watches were deleted. "
        f"To start it again, give the schedule {record.id} of the stream {stream} other watches.",
    )


async def send_now(service: Service, stream: str, id: str, write: Writer, key: StreamKey | None) -> None:
    """One attempt, even if the schedule is disabled. Its next slot stays, and covers the time from now."""
    record = await read_schedule(service.store, stream, id)
    check_may_send(key, record.channel)
    try:
        await _send(service, stream, record, *await _letter(service, stream, record, write))
    except ChannelFailed as error:
        await edit_schedule(service.store, stream, id, {"last_error": str(error)})
        raise


async def _send(service: Service, stream: str, record: ScheduleRecord, letter: Letter, until: datetime) -> None:
    try:
        await send_letter(service.config.channels, record.channel, letter)
    except RequestFailed as error:
        raise ChannelFailed(str(error)) from None
    sent = {"covered_until": until, "last_sent_at": service.store.clock.now()}
    await edit_schedule(
        service.store, stream, record.id, sent | dict.fromkeys(("sending_since", "retry_at", "last_error"))
    )


async def _letter(service: Service, stream: str, record: ScheduleRecord, write: Writer) -> tuple[Letter, datetime]:
    """With the end of its period. It does without the watches and excluded topics that are gone."""
    wanted, own = record.parameters, await read_stream(service.store, stream)
    watch_ids = [watch.id for watch in await read_watches(service.store, stream, wanted.watch)]
    if wanted.watch and not watch_ids:
        raise NoSubject
    excluded = await service.archive.read(stream, read_survivors, wanted.exclude)
    since = record.covered_until
    if since is None or since > own.read_at:  # The first briefing, or one after a wrong clock.
        first = slot_after(min(record.created_at, own.read_at), record.at, record.days, own.settings.zone)
        since = min(slot_before(first, record.at, record.days, own.settings.zone), own.present - timedelta(days=1))
    parameters = wanted.model_copy(update={"watch": watch_ids, "exclude": list(excluded)})
    briefing, deleted = await make_briefing(service, stream, parameters, since), len({*wanted.watch} - {*watch_ids})
    notice = f"{deleted} of this briefing's watches {'was' if deleted == 1 else 'were'} deleted." if deleted else ""
    return write(briefing, notice), briefing.until
