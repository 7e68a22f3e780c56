"""The topics that were confirmed last, each with its first articles, as the Atom feed shows them."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from xxhash import xxh3_128_digest

from topicwire.domain.topic import Topic
from topicwire.store.confirmations import latest_confirmations
from topicwire.store.connection import Store
from topicwire.store.documents import Heading, first_member_digests, scan_headings
from topicwire.store.errors import NotFound
from topicwire.store.topics import read_topic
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
    """`announced_id` is the id in the event. After a merge, `topic` has another."""

    announced_id: str
    confirmed_at: datetime
    topic: Topic
    articles: list[Article]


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


async def read_confirmed_topics(store: Store, stream: str, limit: int, titles: TitleCache) -> list[ConfirmedTopic]:
    confirmed = []
    for confirmation in await latest_confirmations(store, stream, limit):
        with suppress(NotFound):  # The topic is past its retention.
            topic = await read_topic(store, stream, confirmation.current_topic_id)
            if articles := await _first_articles(store, stream, topic.id, titles):
                confirmed.append(ConfirmedTopic(confirmation.topic_id, confirmation.time, topic, articles))
    return confirmed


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
