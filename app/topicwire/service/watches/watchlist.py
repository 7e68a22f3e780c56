"""A process's copy of one stream's watches. It says which of them a document matches; `alerts.py` does the rest."""

import asyncio
from collections.abc import Iterable, Mapping
from contextlib import suppress

from topicwire.archive.archive import Archive
from topicwire.archive.storylines import read_storyline
from topicwire.archive.topics import survivor_of
from topicwire.archive.view import View
from topicwire.domain.digests import id_digest
from topicwire.domain.feed import is_in_folder
from topicwire.domain.watch import Watch
from topicwire.search.matcher import Matcher
from topicwire.search.outlets import with_aliases
from topicwire.search.query import Field, ids_named, parse_query
from topicwire.search.query_set import QuerySet
from topicwire.search.terms import tag, tags_of, terms_from
from topicwire.service.writing.transaction import Matches, Transaction
from topicwire.store.errors import ArchiveUnavailable, NotFound
from topicwire.store.feeds import read_folders
from topicwire.store.watches import mark_of, read_watched, scan_watches
from topicwire.text.markup import plain_text
from topicwire.text.prepared import Prepared

# The record of where merges have put each topic and storyline that a watch names, by `field:id`.
FOLLOWED = "followed"


class Watchlist:
    """For one transaction at a time: `prepare`, and then `match`."""

    def __init__(self, archive: Archive, stream: str) -> None:
        self._archive = archive
        self._stream = stream
        self._token: str | None = None
        self.by_mark: dict[str, Watch] = {}
        self._queries = QuerySet()
        self._matchers: dict[str, Matcher] = {}  # by mark
        self._aliases: Mapping[str, str] = {}
        self._parsed: dict[str, set[Field]] = {}  # by mark: the fields of its query that name ids
        self._parsed_token: str | None = None
        self._named: dict[str, Field] = {}
        self._followed: dict[str, str] = {}
        self._named_folders: set[str] = set()
        self._folder_tags: dict[str | None, list[str]] = {}  # by feed

    async def refresh(self, transaction: Transaction) -> None:
        """A watch that was saved before the transaction began is in it. Mostly there is nothing to read."""
        if (token := transaction.watches_token) != self._token:
            pages = [page async for page in scan_watches(self._archive.store, self._stream)] if token else []
            self.by_mark, self._token = {mark_of(one.id, one.query): one for page in pages for one in page}, token

    async def prepare(self, transaction: Transaction, languages: Iterable[str]) -> None:
        await self.refresh(transaction)
        if (aliases := transaction.engine.state.settings.source_aliases) is not self._aliases:
            if aliases != self._aliases:
                self._queries, self._parsed, self._parsed_token = QuerySet(), {}, None
            self._aliases = aliases
        if self._parsed_token != self._token:
            await asyncio.to_thread(self._parse)
            self._parsed_token = self._token
        for language in languages if self.by_mark else ():
            if not self._queries.has_learnt(language):
                await asyncio.to_thread(self._queries.learn, language)
        self._followed = await self._follow(transaction) if self._named else {}

    async def read_folders(self, feed_ids: Iterable[str | None]) -> None:
        """After `prepare`: learn which of the folders that watches name these feeds are in now."""
        ids = list(set(filter(None, feed_ids))) if self._named_folders else []
        folders = await read_folders(self._archive.store, self._stream, ids) if ids else {}
        self._folder_tags = {
            id: [tag("folder", name) for name in self._named_folders if is_in_folder(folder, name)]
            for id, folder in folders.items()
        }

    def match(
        self, transaction: Transaction, prepared: Prepared, topic_id: str, duplicate_of: str | None, feed_id: str | None
    ) -> int:
        """Note the watches that a new or updated document matches. Gives their number."""
        if not self.by_mark:
            return 0
        document, language = prepared.document, prepared.language
        tags = tags_of(document, language, feed_id, None) + self._tags_of_ids(transaction, topic_id)
        tags += self._folder_tags.get(feed_id, ())
        title, text = plain_text(document.title), plain_text(document.text)
        marks, passing = self._queries.matching(language, title, text, tags), set[str]()
        if marks:
            terms = terms_from(language, title, text, tags)
            passing = {mark for mark in marks if not self._matchers[mark].is_about(terms)}
            marks = [mark for mark in marks if mark not in passing or self.by_mark[mark].match == "mention"]
        original = duplicate_of and id_digest(duplicate_of)
        transaction.matches[id_digest(document.id)] = Matches(marks, passing.intersection(marks), topic_id, original)
        return len(marks)

    def _tags_of_ids(self, transaction: Transaction, topic_id: str) -> list[str]:
        if not self._named:
            return []
        transaction.record_news()
        home, followed = transaction.survivor_of(topic_id), after_merges(self._followed, transaction)
        kept = transaction.engine.state.storylines.kept_for(home)
        own = {"topic": home, "storyline": kept.id if kept else home}
        return [
            tag(one.name, one.value)
            for key, one in self._named.items()
            if followed.get(key, one.value) == own[one.name]
        ]

    def _parse(self) -> None:
        new = {mark: watch.query for mark, watch in self.by_mark.items() if mark not in self._parsed}
        added = {mark: with_aliases(parse_query(query), self._aliases) for mark, query in new.items()}
        self._matchers = {
            mark: Matcher(added[mark]) if mark in added else self._matchers[mark] for mark in self.by_mark
        }
        self._queries.update(added, removed=self._parsed.keys() - self.by_mark.keys())
        self._parsed = {mark: ids_named(added[mark]) if mark in added else self._parsed[mark] for mark in self.by_mark}
        named = [one for fields in self._parsed.values() for one in fields]
        self._named = {f"{one.name}:{one.value}": one for one in named if one.name != "folder"}
        self._named_folders = {one.value for one in named if one.name == "folder"}

    async def _follow(self, transaction: Transaction) -> dict[str, str]:
        """The database is asked once for each id. From then on, commits keep the answer true."""
        known = (await read_watched(self._archive.store, self._stream, [FOLLOWED])).get(FOLLOWED, {})
        if new := {key: field for key, field in self._named.items() if key not in known}:
            with suppress(ArchiveUnavailable):
                found = await self._archive.read_in_haste(self._stream, _resolve, new)
                transaction.followed.update(known := {key: known[key] for key in known.keys() & self._named} | found)
        return known


def after_merges(followed: dict[str, str], transaction: Transaction) -> dict[str, str]:
    now, changes = dict(followed), transaction.changes
    for name, merges in (("topic", changes.merges), ("storyline", changes.storyline_merges.items())):
        for merged_id, survivor_id in merges:
            for key, id in now.items():
                if survivor_id and key.startswith(name) and (id == merged_id or key == f"{name}:{merged_id}"):
                    now[key] = survivor_id
    return now


def _resolve(view: View, named: dict[str, Field]) -> dict[str, str]:
    found = {key: field.value for key, field in named.items()}
    for key, field in named.items():
        with suppress(NotFound):
            found[key] = (
                survivor_of(view, field.value) if field.name == "topic" else read_storyline(view, field.value).id
            )
    return found
