"""One signed request to a receiver, and its body."""

import asyncio
import html
import re
from contextlib import suppress
from datetime import UTC, datetime
from time import monotonic
from typing import NamedTuple

import httpx
import orjson
import standardwebhooks

from topicwire.domain.event import Event
from topicwire.domain.webhook import Delivery, WebhookFormat
from topicwire.service.outbound.http import RequestFailed, exchange, refusal_in
from topicwire.store.webhooks import WebhookRecord
from topicwire.text.markup import plain_text

_DRAIN_SECONDS = 0.1
_LONGEST_HEADLINE = 300
_PLAIN_URL = re.compile(r"https?://[^\s<>|]+")


class Attempt(NamedTuple):
    """`delivery` is filled in as a first and last attempt. `progress_after` corrects that."""

    delivery: Delivery
    retry_after: float = 0


async def send(client: httpx.AsyncClient, record: WebhookRecord, event: Event, seconds: float) -> Attempt:
    now, began = datetime.now(UTC), monotonic()
    try:
        status, failure = await _post(client, record, event, now, seconds), None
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


async def _post(client: httpx.AsyncClient, record: WebhookRecord, event: Event, now: datetime, seconds: float) -> int:
    body = _body_of(event, record.webhook.format)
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


def _body_of(event: Event, format: WebhookFormat) -> bytes:
    return orjson.dumps({"text": _text_of(event)} if format == "text" else event, option=orjson.OPT_UTC_Z)


def _text_of(event: Event) -> str:
    data, document = event.data, event.data.get("document") or {}
    words = _inert(data.get("headline") or plain_text(document.get("title") or "") or data.get("label") or "")
    if event.type in ("topic.created", "document.updated"):
        url = document.get("url") or ""
        link = f"\n{html.escape(url, quote=False)}" if _PLAIN_URL.fullmatch(url) else ""
        return f"{'New' if event.type == 'topic.created' else 'Updated'} in {event.stream}: {words}{link}"
    if event.type == "topic.confirmed":
        sources = f"{data['source_count']} source{'s' * (data['source_count'] != 1)}"
        return f"Confirmed in {event.stream} by {sources}: {words}"
    details = (f"{name}={len(value) if isinstance(value, list) else value}" for name, value in data.items())
    return _inert(" ".join([f"{event.type} in {event.stream}", *details]))


def _inert(text: str) -> str:
    """Slack reads links and mentions between angle brackets, and other chats read a bare mention or a Markdown link.

    >>> _inert("<!channel> AT&T\\n@here [a](b)").replace("\u2060", "·")
    '&lt;!channel&gt; AT&amp;T @·here [a]·(b)'
    """
    line = " ".join(text.split())[:_LONGEST_HEADLINE]
    return html.escape(line, quote=False).replace("@", "@\u2060").replace("](", "]\u2060(")
