"""A process's copy of one stream's watches. It says which of them a document matches; the commit does the rest."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from topicwire.domain.watch import Watch
from topicwire.search.query import Field, ids_named, parse_query
from topicwire.search.query_set import QuerySet
from topicwire.search.terms import tag, tags_of
from topicwire.service.writing.replica import Transaction
from topicwire.store.redis.connection import Store
from topicwire.store.storylines import read_storyline_survivors
from topicwire.store.topics import read_survivors
from topicwire.store.watches import mark_of, scan_watches
from topicwire.text.markup import plain_text
from topicwire.text.prepared import Prepared


class Arrival(NamedTuple):
    """A document that a commit adds or updates."""

    prepared: Prepared
    topic_id: str
    duplicate_of: str | None
    feed_id: str | None


class Watchlist:
    """For one transaction at a time: `refresh`, and then `mark`."""

    def __init__(self, store: Store, stream: str) -> None:
        self._store = store
        self._stream = stream
        self._token: str | None = None
        self._queries = QuerySet()
        self._watches: dict[str, Watch] = {}  # by mark
        # The `topic:` and `storyline:` fields of each watch that has any; and where merges have put each id.
        self._ids_named: dict[str, set[Field]] = {}
        self._survivors: dict[str, str] = {}
        self._storyline_survivors: dict[str, str] = {}

    async def refresh(self, transaction: Transaction, languages: Iterable[str]) -> None:
        """A watch that was saved before the transaction began is in it. Mostly there is nothing to read."""
        if transaction.watches_token != self._token:
            pages = (
                [page async for page in scan_watches(self._store, self._stream)] if transaction.watches_token else []
            )
            await asyncio.to_thread(self._replace, [watch for page in pages for watch in page])
            self._token = transaction.watches_token
        for language in languages if self._watches else ():
            if not self._queries.has_learnt(language):
                await asyncio.to_thread(self._queries.learn, language)
        named = set[Field]().union(*self._ids_named.values())
        topics, storylines = ([one.value for one in named if one.name == name] for name in ("topic", "storyline"))
        self._survivors = await read_survivors(self._store, self._stream, topics)
        self._storyline_survivors = await read_storyline_survivors(self._store, self._stream, storylines)

    def mark(self, transaction: Transaction, arrivals: Sequence[Arrival]) -> None:
        """Call it last in a transaction."""
        if not self._watches:
            return
        transaction.writes.record(transaction.engine.take_news())
        merges = transaction.writes.merges
        topic_tags: dict[str, list[str]] = {}
        for named, survivor in self._survivors.items():
            topic_tags.setdefault(_after(merges, survivor), []).append(tag("topic", named))
        storylines, storyline_tags = transaction.engine.state.storylines, dict[str, list[str]]()
        for named, survivor in self._storyline_survivors.items():
            storyline = storylines.follow(survivor)
            storyline_tags.setdefault(storyline.id if storyline else survivor, []).append(tag("storyline", named))
        for prepared, topic_id, duplicate_of, feed_id in arrivals:
            document, language = prepared.document, prepared.language
            home = _after(merges, topic_id)
            tags = tags_of(document, language, feed_id, None) + topic_tags.get(home, [])
            if storyline_tags:
                tags += storyline_tags.get(kept.id if (kept := storylines.kept_for(home)) else home, [])
            marks = self._queries.matching(language, plain_text(document.title), plain_text(document.text), tags)
            transaction.writes.set_matches(document.id, marks, duplicate_of)

    def _replace(self, watches: list[Watch]) -> None:
        by_mark = {mark_of(watch.id, watch.query): watch for watch in watches}
        added = {mark: parse_query(watch.query) for mark, watch in by_mark.items() if mark not in self._watches}
        self._queries.update(added, removed=self._watches.keys() - by_mark.keys())
        named = self._ids_named | {mark: ids_named(query) for mark, query in added.items()}
        self._watches, self._ids_named = by_mark, {mark: ids for mark in by_mark if (ids := named.get(mark))}


def _after(merges: Mapping[str, str], topic_id: str) -> str:
    return _after(merges, merges[topic_id]) if topic_id in merges else topic_id
