"""The topics last confirmed, or announced by a watch, each with its first articles, as the Atom feed shows them."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

from xxhash import xxh3_128_digest

from topicwire.domain.storyline import Storyline
from topicwire.domain.topic import Topic
from topicwire.domain.watch import Watch
from topicwire.service.reading.storylines import read_main_topics, with_words
from topicwire.service.watches.snippets import snippet_for
from topicwire.store.confirmations import latest_confirmations
from topicwire.store.documents import Heading, first_member_digests, read_document, scan_headings
from topicwire.store.errors import NotFound, ShelfUnavailable
from topicwire.store.redis.connection import Store
from topicwire.store.storylines import read_totals
from topicwire.store.topics import read_topic
from topicwire.store.watches import latest_alerts
from topicwire.text.markup import plain_text

_ARTICLES_A_TOPIC = 10
# These keep the longest feed to a few megabytes.
_LONGEST_NAME = 500
_LONGEST_URL = 4096
_MOST_CACHED_TITLES = 20_000


@dataclass(frozen=True, slots=True)
class Article:
    """`title` has no markup."""

    title: str
    source: str | None
    url: str | None


@dataclass(frozen=True, slots=True)
class ConfirmedTopic:
    """`announced_id` is the id in the event. After a merge, `topic` has another.

    For a watch it names the document that matched, which is the first of `articles` and gives the `snippet`.
    """

    announced_id: str
    confirmed_at: datetime
    topic: Topic
    articles: list[Article]
    snippet: str = ""
    # Its storyline, if that began with another topic. It has no words if they would be this topic's own.
    follows: Storyline | None = None


class TitleCache:
    """Feed readers ask for the same titles every few minutes, so the markup of each is parsed only once."""

    def __init__(self) -> None:
        self._plain: dict[bytes, str] = {}

    async def plain_titles(self, titles: Sequence[str]) -> list[str]:
        keys = [xxh3_128_digest(title.encode()) for title in titles]
        found = {key: self._plain[key] for key in keys if key in self._plain}
        if new := {key: title for key, title in zip(keys, titles, strict=True) if key not in found}:
            found |= await asyncio.to_thread(_parse_titles, new)
            if len(self._plain) >= _MOST_CACHED_TITLES:
                self._plain.clear()
            self._plain |= found
        return [found[key] for key in keys]


async def read_confirmed_topics(
    store: Store, stream: str, limit: int, min_sources: int | None, titles: TitleCache
) -> list[ConfirmedTopic]:
    confirmed = []
    for confirmation in await latest_confirmations(store, stream, limit, min_sources):
        with suppress(NotFound):  # The topic is past its retention.
            topic = await read_topic(store, stream, confirmation.current_topic_id)
            if articles := await _first_articles(store, stream, topic.id, titles):
                confirmed.append(ConfirmedTopic(confirmation.topic_id, confirmation.time, topic, articles))
    return await _with_storylines(store, stream, confirmed)


async def read_alerted_topics(
    store: Store, stream: str, watch: Watch, limit: int, titles: TitleCache
) -> list[ConfirmedTopic]:
    """Of topics that have merged since, only the one that was announced first."""
    alerted: dict[str, ConfirmedTopic] = {}
    for alert in await latest_alerts(store, stream, watch.id, limit):
        with suppress(NotFound):  # The document has been erased.
            for heading in [one async for part in scan_headings(store, stream, [alert.digest]) for one in part]:
                document = await read_document(store, stream, heading.id)
                topic = await read_topic(store, stream, document.current_topic_id or "")
                match = _article(heading, *await titles.plain_titles([heading.title]))
                others = await _first_articles(store, stream, topic.id, titles) if watch.every == "topic" else []
                articles = [match, *(article for article in others if article != match)]
                snippet = await asyncio.to_thread(snippet_for, watch, document)
                entry = topic.id if watch.every == "topic" else alert.digest
                alerted.pop(entry, None)
                alerted[entry] = ConfirmedTopic(f"{watch.id}/{alert.digest}", alert.time, topic, articles, snippet)
    return await _with_storylines(store, stream, list(alerted.values()))


async def _with_storylines(store: Store, stream: str, entries: list[ConfirmedTopic]) -> list[ConfirmedTopic]:
    totals = await read_totals(store, stream, {entry.topic.storyline_id for entry in entries})
    main_topics: dict[str, Topic] = {}
    with suppress(ShelfUnavailable):  # News does not wait for an old headline.
        main_topics = await read_main_topics(store, stream, totals.values())

    def followed_by(topic: Topic) -> Storyline | None:
        storyline = totals.get(topic.storyline_id)
        if not storyline or storyline.first_seen >= topic.first_seen:
            return None
        main = main_topics.get(storyline.main_topic_id)
        return with_words(storyline, main) if main and main.id != topic.id else storyline

    return [replace(entry, follows=followed_by(entry.topic)) for entry in entries]


async def _first_articles(store: Store, stream: str, topic_id: str, titles: TitleCache) -> list[Article]:
    articles: list[Article] = []
    digests = await first_member_digests(store, stream, topic_id, _ARTICLES_A_TOPIC)
    async for headings in scan_headings(store, stream, digests):
        articles += map(_article, headings, await titles.plain_titles([heading.title for heading in headings]))
    return articles


def _article(heading: Heading, title: str) -> Article:
    url = heading.url if len(heading.url or "") <= _LONGEST_URL else None
    return Article(title, heading.source and _shortened(heading.source), url)


def _parse_titles(titles: dict[bytes, str]) -> dict[bytes, str]:
    return {key: _shortened(plain_text(title)) for key, title in titles.items()}


def _shortened(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else f"{name[:_LONGEST_NAME]}…"
