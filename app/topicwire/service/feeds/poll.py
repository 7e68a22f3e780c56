"""One poll of a feed. Its outcome is noted only after its items are stored, so an interruption loses none."""

import asyncio
import logging
import random
from dataclasses import replace
from datetime import datetime, timedelta

from topicwire.domain.digests import id_digest
from topicwire.domain.feed import DEFAULT_INTERVAL_SECONDS, LONGEST_URL, Feed
from topicwire.domain.receipt import IdConflict
from topicwire.service.errors import Refusal
from topicwire.service.feeds.download import Download
from topicwire.service.feeds.items import Items, find_fresh_items, knows_links, with_own_id
from topicwire.service.feeds.pacing import HostBusy, fetch_in_turn
from topicwire.service.outbound.http import RequestFailed
from topicwire.service.outbound.urls import checked_url, without_secrets
from topicwire.service.process.metrics import FEED_POLLS
from topicwire.service.service import Service
from topicwire.sources.errors import BrokenInput
from topicwire.sources.feeds.discovery import feed_named_in
from topicwire.store.errors import NotFound, StoreError, StoreUnavailable
from topicwire.store.feeds import FeedRecord, note_poll, read_feed, read_items
from topicwire.store.journal import read_fingerprints
from topicwire.store.redis.pages import Json
from topicwire.store.streams import read_epoch, read_stream

logger = logging.getLogger(__name__)

_FIRST_RETRY_SECONDS = 60
_LONGEST_BACK_OFF_SECONDS = 6 * 3600
_LONGEST_ERROR = 300
# Between two full fetches.
_MOST_CONDITIONAL_POLLS, _LONGEST_TRUST_SECONDS = 11, 86400
# What is added to an item's id, in turn, while another article has it. With the last, no other article can.
_TELLING_PARTS = ((), ("url",), ("title",), ("title", "text"))


async def poll(service: Service, stream: str, id: str) -> None:
    """Poll a feed if it is due."""
    record = await read_feed(service.store, stream, id)
    if record.feed.status == "paused":
        # Left due, it would take the places of others. It is only put off, since a wrong clock makes keys expire too.
        await note_poll(service.store, stream, record, {}, _after(service.store.clock.now(), DEFAULT_INTERVAL_SECONDS))
        return
    if record.feed.next_poll_at is None or record.feed.next_poll_at > service.store.clock.now():
        return
    try:
        memory = await read_items(service.store, stream, id)
        # Links must be learned before a guid changes, so a feed whose links are unknown is fetched even if unchanged.
        conditions = record.conditions if record.conditional_polls and knows_links(memory) else {}
        download = await fetch_in_turn(service, record.feed.url, conditions)
        if download is None:
            await _note_success(service, stream, record, {"conditional_polls": record.conditional_polls - 1})
        else:
            await _read(service, stream, record, download, memory)
        FEED_POLLS.labels("fetched" if download else "unchanged").inc()
    except HostBusy as busy:
        now, is_paused = service.store.clock.now(), busy.seconds > service.config.feed_spacing_seconds
        changes = {"last_error": "put off, since its host has answered 429", "last_error_at": now} if is_paused else {}
        await note_poll(service.store, stream, record, changes, _after(now, busy.seconds))
    except (NotFound, StoreUnavailable):
        raise
    except Exception as error:  # Whatever it is, the feed must not stay due, or it would be fetched in every round.
        await _note_failure(service, stream, record, error)


def back_off(interval_seconds: float, failures: int) -> float:
    """
    >>> [back_off(300, failures) for failures in (1, 2, 3, 4, 9999)], back_off(86400, 9999)
    ([60, 120, 240, 480, 21600], 86400)
    """
    pause: float = min(interval_seconds, _FIRST_RETRY_SECONDS) * 2 ** min(failures - 1, 20)
    return min(pause, max(interval_seconds, _LONGEST_BACK_OFF_SECONDS))


async def _read(service: Service, stream: str, record: FeedRecord, download: Download, memory: bytes) -> None:
    """If it is a web page, the feed that it names takes its place."""
    found: Json = {}
    try:
        items = await _store_items(service, stream, record.feed, download, memory)
    except BrokenInput:
        # A feed that has worked must not turn into another because an error page stood in its place for a while.
        may_be_page = record.feed.last_success_at is None or record.was_found
        named = await asyncio.to_thread(feed_named_in, download.content, download.final_url) if may_be_page else None
        if not named:
            raise
        url = str(checked_url(named, service.config.allow_private_addresses))
        if len(url) > LONGEST_URL or not (own := await fetch_in_turn(service, url, {})):
            raise
        download, found = own, {"url": url, "was_found": True}
        items = await _store_items(service, stream, replace(record.feed, url=url), download, memory)
    findings = found | _findings(items) | _next_conditions(record, download, items)
    await _note_success(service, stream, record, findings, bytes(items.memory))


def _next_conditions(record: FeedRecord, download: Download, items: Items) -> Json:
    """Some servers say "unchanged" for ever, so now and then a feed is fetched whatever they would say."""
    has_new_items = len(items.fresh) > len(items.edited)
    are_stuck = download.conditions == record.conditions and (has_new_items or record.are_stuck)
    polls = min(_MOST_CONDITIONAL_POLLS, _LONGEST_TRUST_SECONDS // record.feed.interval_seconds)
    return {"conditions": download.conditions, "are_stuck": are_stuck, "conditional_polls": 0 if are_stuck else polls}


async def _store_items(service: Service, stream: str, feed: Feed, download: Download, memory: bytes) -> Items:
    store = service.store
    zone = (await read_stream(store, stream)).settings.zone
    async with service.reading_feeds:
        items = await asyncio.to_thread(find_fresh_items, download, feed.url, memory, zone, service.config)
        epoch = await read_epoch(store, stream)
        # During the download it may have been deleted, and even added again.
        if (await read_feed(store, stream, feed.id)).feed.created_at != feed.created_at:
            raise NotFound(f"the feed {feed.id!r} has been deleted")
        # An edit must not bring back an item whose retention has ended.
        known = await read_fingerprints(store, stream, [*map(id_digest, items.edited)])
        fresh = [(id, fields) for id, fields in items.fresh if id not in items.edited or id_digest(id) in known]
        # A feed may give a new article a guid that it has used before, and its subscriber cannot mend that.
        for parts in _TELLING_PARTS:
            if records := [with_own_id(id, fields, parts) for id, fields in fresh]:
                results = await service.ingest_batch(stream, records, epoch, feed.id)
                fresh = [item for item, result in zip(fresh, results, strict=True) if isinstance(result, IdConflict)]
    return items


def _findings(items: Items) -> Json:
    findings: Json = {"item_count": items.count, "skipped_count": len(items.faults)}
    troubles = {"skipped": items.faults, "could not date": items.date_faults}
    causes = [f"{what} {len(each):,} of {items.count:,} items; {each[0]}" for what, each in troubles.items() if each]
    if causes:
        findings["last_error"] = "; ".join(causes)[:_LONGEST_ERROR]
    return findings


async def _note_success(
    service: Service, stream: str, record: FeedRecord, findings: Json, memory: bytes | None = None
) -> None:
    now = service.store.clock.now()
    changes = {"status": "ok", "failures": 0, "last_success_at": now} | findings
    if "last_error" in findings:
        changes["last_error_at"] = now
    await note_poll(service.store, stream, record, changes, _after(now, record.feed.interval_seconds), memory)


async def _note_failure(service: Service, stream: str, record: FeedRecord, cause: Exception) -> None:
    FEED_POLLS.labels("failed").inc()
    feed, error, now = record.feed, _failure(cause, record.feed.url), service.store.clock.now()
    is_gone = error.status == 410
    # An error about a feed's content may quote that content, so the log gets only the error's type.
    logger.warning(
        "Feed %s of stream %s failed: %s", feed.id, stream, str(error) if error is cause else type(cause).__name__
    )
    changes: Json = {"status": "gone" if is_gone else "failing", "failures": feed.failures + 1}
    changes |= {"last_error": str(error), "last_error_at": now}
    pause = max(back_off(feed.interval_seconds, feed.failures + 1), error.retry_after)
    await note_poll(service.store, stream, record, changes, None if is_gone else _after(now, pause))


def _failure(error: Exception, url: str) -> RequestFailed:
    if isinstance(error, RequestFailed):
        return error
    if isinstance(error, BrokenInput | Refusal | StoreError):
        return RequestFailed(without_secrets(str(error), url)[:_LONGEST_ERROR])
    logger.error("Reading a feed failed", exc_info=error)
    return RequestFailed("the worker failed; its log says why")


def _after(now: datetime, seconds: float) -> datetime:
    """A little later at random, so that feeds which were added together drift apart."""
    return now + timedelta(seconds=seconds * random.uniform(1, 1.1))
