"""How a stream's clock follows the wall's, and comes back when a wrong one has led it into the future."""

import math
from dataclasses import replace
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

from topicwire.detection.effects.kinds import Advanced, Effect, Filed
from topicwire.detection.state.clock import DAY
from topicwire.domain.document import Document
from topicwire.service.writing.nights import start_night
from topicwire.service.writing.transaction import Transaction
from topicwire.store.streams import StreamRecord

_STEP = timedelta(hours=1)


def next_step(record: StreamRecord, quiet_seconds: float, now: datetime) -> float:
    """A live stream that has gone quiet has its clock moved on each hour, and at midnight."""
    if not record.is_live or record.clock is None:
        return math.inf
    last = record.last_arrival
    quiet_at = last.timestamp() + quiet_seconds if last and not is_in_future(last, now) else 0
    midnight = _midnight_after(record.day, record.settings.zone).timestamp() if record.day else 0
    return max(quiet_at, min((record.clock + _STEP).timestamp(), midnight))


def let_time_pass(now: datetime, transaction: Transaction) -> None:
    engine, state = transaction.engine, transaction.engine.state
    if state.day and state.filed > state.reviewed and start_night(transaction):
        # After a long downtime the last documents get their night first, or they would leave the window without one.
        engine.apply(engine.pass_time(min(now, _midnight_after(state.day, state.settings.zone))))
    if start_night(transaction):
        engine.apply(engine.pass_time(now))
        start_night(transaction)


def is_in_future(moment: datetime | None, now: datetime) -> bool:
    """Whether only a wrong clock can have given this time to something that has happened."""
    return moment is not None and moment > now + _STEP


def turn_back(now: datetime, transaction: Transaction) -> None:
    if (transaction.engine.state.clock.now or 0) > now.timestamp():
        transaction.engine.apply([Advanced(now.timestamp())])
        start_night(transaction)


def with_borrowed_time(effects: list[Effect], document: Document, trusted: datetime) -> list[Effect]:
    """A document that has only a doubtful wall clock for its time must not take the stream's clock along."""
    date = document.published_at.timestamp() if document.published_at else math.inf
    return [
        replace(effect, arrival="borrowed")
        if isinstance(effect, Filed) and trusted.timestamp() + DAY < effect.time < date - DAY
        else effect
        for effect in effects
    ]


def _midnight_after(day: int, zone: ZoneInfo) -> datetime:
    return datetime.combine(datetime.fromordinal(day + 1), time(), zone).astimezone(UTC)
