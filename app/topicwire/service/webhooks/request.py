"""One attempt to reach a webhook: a signed request to its URL, or a letter to its channel."""

import asyncio
from contextlib import suppress
from datetime import datetime
from time import monotonic
from typing import NamedTuple

import httpx
import orjson
import standardwebhooks

from topicwire.domain.event import Event
from topicwire.domain.webhook import Delivery
from topicwire.service.outbound.channels import send_letter
from topicwire.service.outbound.http import RequestFailed, exchange, refusal_in
from topicwire.service.service import Service
from topicwire.service.webhooks.chat import PACE_SECONDS, chat_body, discord_pause, discord_url, letter_of
from topicwire.service.webhooks.messages import message_for
from topicwire.store.webhooks import WebhookRecord

_DRAIN_SECONDS = 0.1


class Attempt(NamedTuple):
    """`delivery` is filled in as a first and last attempt. `progress_after` corrects that.

    `pause` is how long the receiver wants to be left alone, also after a success.
    """

    delivery: Delivery
    pause: float = 0


async def send(service: Service, client: httpx.AsyncClient, record: WebhookRecord, event: Event) -> Attempt:
    webhook, config = record.webhook, service.config
    message = await message_for(service.archive, event) if webhook.is_chat else None
    now, began = service.store.clock.now(), monotonic()
    status: int | None = None
    pause, failure = 0.0, None
    try:
        if message and webhook.channel:
            await send_letter(config.channels, webhook.channel, letter_of(message))
        else:
            body = orjson.dumps(chat_body(message, webhook) if message else event, option=orjson.OPT_UTC_Z)
            response = await _post(client, record, event.id, now, config.webhook_timeout_seconds, body)
            status, failure = response.status_code, None if response.is_success else refusal_in(response)
            pause = discord_pause(response) if webhook.format == "discord" else failure.retry_after if failure else 0
    except RequestFailed as error:
        status, failure = error.status, error
    delivery = Delivery(
        event_id=event.id,
        type=event.type,
        attempt=1,
        attempted_at=now,
        duration_seconds=round(monotonic() - began, 3),
        outcome="failed" if failure else "delivered",
        status=status,
        error=str(failure) if failure else None,
        next_attempt_at=None,
    )
    return Attempt(delivery, max(pause, PACE_SECONDS) if webhook.format == "text" else pause)


async def _post(
    client: httpx.AsyncClient, record: WebhookRecord, event_id: str, now: datetime, seconds: float, body: bytes
) -> httpx.Response:
    url = discord_url(record.webhook.url) if record.webhook.format == "discord" else record.webhook.url
    headers = {
        "Content-Type": "application/json",
        "webhook-id": event_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": _signatures(record, event_id, now, body.decode()),
    }
    async with exchange(seconds), client.stream("POST", url, content=body, headers=headers) as response:
        await _drain(response)
        return response


def _signatures(record: WebhookRecord, event_id: str, now: datetime, body: str) -> str:
    """A receiver accepts a request if any one of them is by the secret that it has."""
    in_use = (record.secret, *record.old_secrets_at(now.timestamp()))
    return " ".join(standardwebhooks.Webhook(secret).sign(event_id, now, body) for secret in in_use)


async def _drain(response: httpx.Response) -> None:
    """Only the status and headers matter. The body is read so that the connection can be used again."""
    with suppress(TimeoutError, httpx.HTTPError):
        async with asyncio.timeout(_DRAIN_SECONDS):
            async for _ in response.aiter_raw():
                pass
