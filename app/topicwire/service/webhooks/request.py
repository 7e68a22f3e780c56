"""One signed request to a receiver, and its body."""

import asyncio
from contextlib import suppress
from datetime import datetime
from time import monotonic
from typing import NamedTuple

import httpx
import orjson
import standardwebhooks

from topicwire.domain.event import Event
from topicwire.domain.webhook import Delivery, WebhookFormat
from topicwire.service.outbound.http import RequestFailed, exchange, refusal_in
from topicwire.service.webhooks.chat import chat_message
from topicwire.store.webhooks import WebhookRecord

_DRAIN_SECONDS = 0.1


class Attempt(NamedTuple):
    """`delivery` is filled in as a first and last attempt. `progress_after` corrects that."""

    delivery: Delivery
    retry_after: float = 0


async def send(
    client: httpx.AsyncClient,
    record: WebhookRecord,
    event: Event,
    now: datetime,
    seconds: float,
    link: str | None = None,
) -> Attempt:
    """`link` is for a message to a chat."""
    began = monotonic()
    try:
        status, failure = await _post(client, record, event, now, seconds, link), None
    except RequestFailed as error:
        status, failure = error.status or 0, error
    delivery = Delivery(
        event_id=event.id,
        type=event.type,
        attempt=1,
        attempted_at=now,
        duration_seconds=round(monotonic() - began, 3),
        outcome="failed" if failure else "delivered",
        status=status or None,
        error=str(failure) if failure else None,
        next_attempt_at=None,
    )
    return Attempt(delivery, failure.retry_after if failure else 0)


async def _post(
    client: httpx.AsyncClient, record: WebhookRecord, event: Event, now: datetime, seconds: float, link: str | None
) -> int:
    body = _body_of(event, record.webhook.format, link)
    headers = {
        "Content-Type": "application/json",
        "webhook-id": event.id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": _signatures(record, event.id, now, body.decode()),
    }
    async with exchange(seconds), client.stream("POST", record.webhook.url, content=body, headers=headers) as response:
        await _drain(response)
        if not response.is_success:
            raise refusal_in(response)
        return response.status_code


def _signatures(record: WebhookRecord, event_id: str, now: datetime, body: str) -> str:
    """A receiver accepts a request if any one of them is by the secret that it has."""
    in_use = (record.secret, *record.old_secrets_at(now.timestamp()))
    return " ".join(standardwebhooks.Webhook(secret).sign(event_id, now, body) for secret in in_use)


async def _drain(response: httpx.Response) -> None:
    """Only the status matters. The body is read so that the connection can be used again."""
    with suppress(TimeoutError, httpx.HTTPError):
        async with asyncio.timeout(_DRAIN_SECONDS):
            async for _ in response.aiter_raw():
                pass


def _body_of(event: Event, format: WebhookFormat, link: str | None) -> bytes:
    return orjson.dumps(event if format == "event" else chat_message(event, format, link), option=orjson.OPT_UTC_Z)
