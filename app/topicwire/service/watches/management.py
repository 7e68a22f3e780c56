"""What users do with a watch."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from operator import attrgetter

from topicwire.archive.topics import read_topics
from topicwire.domain.search import FoundDocument, MatchRule
from topicwire.domain.watch import Watch, WatchPreview, WatchUnit
from topicwire.search.query import InvalidQuery, needs_something, parse_query
from topicwire.service.errors import LimitReached
from topicwire.service.reading.selection import DocumentFilter
from topicwire.service.service import Service
from topicwire.service.watches.held_back import count_matches
from topicwire.service.writing.transaction import Transaction
from topicwire.store import watches
from topicwire.store.errors import NotFound
from topicwire.store.redis.pages import Json
from topicwire.store.streams import read_stream

MOST_WATCHES = 25_000
LONGEST_NAME = 200
_PREVIEW_PERIOD = timedelta(days=7)
_MOST_PREVIEWED = 500


async def create_watch(service: Service, stream: str, fields: Json) -> Watch:
    """It sees the documents that arrive, or are updated, from now on."""
    _check(fields["query"])
    fields = fields | {"name": fields.get("name") or _default_name(fields["query"])}
    while True:
        with suppress(NotFound):
            if watch := await watches.add_watch(service.store, stream, fields, MOST_WATCHES):
                return watch
            raise LimitReached(f"a stream can have {MOST_WATCHES:,} watches")
        await service.configure(stream, {})


async def change_watch(service: Service, stream: str, id: str, changes: Json) -> Watch:
    if "query" in changes:
        _check(changes["query"])
        watch = await service.queries.watch(stream, id)
        if watch.name == _default_name(watch.query):  # Or its alerts would be headed by what it no longer looks for.
            changes = {"name": _default_name(changes["query"])} | changes
    watch = await watches.edit_watch(service.store, stream, id, changes)
    if "min_sources" in changes:
        with service.replica(stream) as replica:
            await replica.amend(_weigh_again)
    return watch


def _weigh_again(transaction: Transaction) -> None:
    """Have the commit raise the alerts that are now due. An archived topic is no longer news."""
    topics = transaction.engine.state.topics.values()
    transaction.reweighed.update(topic.id for topic in topics if topic.status == "active")


async def remove_watch(service: Service, stream: str, id: str) -> None:
    await watches.delete_watch(service.store, stream, id)


async def preview_watch(
    service: Service,
    stream: str,
    query: str,
    min_sources: int,
    every: WatchUnit,
    match: MatchRule,
    since: datetime | None,
    limit: int,
) -> WatchPreview:
    """By search, and with the topics as they are now."""
    _check(query)
    record = await read_stream(service.store, stream)
    since = since.replace(tzinfo=since.tzinfo or record.settings.zone) if since else record.present - _PREVIEW_PERIOD
    wanted = DocumentFilter(query, since, match=match)
    (held_back,) = await count_matches(service, stream, [replace(wanted, only_passing=True)])
    if every == "topic":
        topics = await service.search.topics(stream, wanted, "recent", limit=_MOST_PREVIEWED)
        ids = [topic.id for topic in topics.items if topic.source_count >= min_sources]
        best = await service.search.best_in_topics(stream, wanted, ids[:limit])
        return WatchPreview(since, list(best.values()), len(ids), not topics.next and topics.progress == 1, held_back)
    page = await service.search.documents(stream, wanted, "recent", limit=_MOST_PREVIEWED)
    # Of a document and its copies, the first that matches is told.
    firsts = {one.duplicate_of or one.id: one.id for one in sorted(page.items, key=attrgetter("received_at"))[::-1]}
    told = [one for one in page.items if firsts[one.duplicate_of or one.id] == one.id]
    found = await _with_enough_sources(service, stream, told, min_sources)
    return WatchPreview(since, found[:limit], len(found), not page.next and page.progress == 1, held_back)


async def _with_enough_sources(
    service: Service, stream: str, documents: list[FoundDocument], min_sources: int
) -> list[FoundDocument]:
    topics = await service.archive.read(stream, read_topics, {one.current_topic_id or "" for one in documents})
    enough = {topic.id for topic in topics if topic.source_count >= min_sources}
    return [one for one in documents if one.current_topic_id in enough]


def _default_name(query: str) -> str:
    return query.strip()[:LONGEST_NAME]


def _check(query: str) -> None:
    try:
        if not needs_something(parse_query(query)):
            raise InvalidQuery("only says what to leave out, so nearly everything would match: add a word or a field")
    except InvalidQuery as error:
        error.field = "query"
        raise
