"""The topics last confirmed, or announced by a watch, each with its first articles, as the Atom feed shows them."""

from contextlib import aclosing, suppress
from dataclasses import dataclass, replace
from datetime import datetime

from xxhash import xxh3_128_digest

from topicwire.archive.alerts import latest_alerts
from topicwire.archive.archive import Archive
from topicwire.archive.documents import Heading, member_digests, read_documents, read_headings
from topicwire.archive.storylines import read_totals
from topicwire.archive.topics import read_sizes, read_survivors, read_topic, read_topics
from topicwire.archive.view import View
from topicwire.domain.stored_document import StoredDocument
from topicwire.domain.storyline import Storyline
from topicwire.domain.topic import Topic
from topicwire.domain.watch import Watch
from topicwire.service.reading.events import snippet_for
from topicwire.service.reading.storylines import read_main_topics, with_words
from topicwire.store.confirmations import scan_announced
from topicwire.store.errors import NotFound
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

    def plain(self, title: str) -> str:
        if (known := self._plain.get(key := xxh3_128_digest(title.encode()))) is None:
            if len(self._plain) >= _MOST_CACHED_TITLES:
                self._plain.clear()
            known = self._plain[key] = _shortened(plain_text(title))
        return known


async def read_confirmed_topics(
    archive: Archive, stream: str, limit: int, min_sources: int | None, titles: TitleCache
) -> list[ConfirmedTopic]:
    """Of topics that have merged since, only the one that was confirmed first.

    With `min_sources`, a topic that has so many counts as confirmed when it began.
    """
    found: dict[str, ConfirmedTopic] = {}

    def take(view: View, announced: dict[str, datetime]) -> None:
        survivors = read_survivors(view, announced)
        sizes = read_sizes(view, set(survivors.values())).items()
        large = [id for id, size in sizes if size.documents and size.sources >= (min_sources or 0)]
        topics = {topic.id: topic for topic in read_topics(view, large)}
        for id, survivor in survivors.items():
            if topic := topics.get(survivor):
                found.pop(topic.id, None)
                found[topic.id] = ConfirmedTopic(id, announced[id], topic, [])

    def complete(view: View) -> list[ConfirmedTopic]:
        chosen = list(found.values())[:limit]
        return _with_storylines(
            view, [replace(one, articles=_first_articles(view, one.topic.id, titles)) for one in chosen]
        )

    with suppress(NotFound):
        record = await archive.record(stream)
        async with aclosing(
            scan_announced(archive.store, stream, "topic.created" if min_sources else "topic.confirmed")
        ) as parts:
            async for announced in parts:
                await archive.read(stream, take, announced)
                if len(found) >= limit:
                    break
        return await archive.read(record, complete)
    return []


def read_alerted_topics(view: View, watch: Watch, limit: int, titles: TitleCache) -> list[ConfirmedTopic]:
    """Of topics that have merged since, only the one that was announced first."""
    alerted: dict[str, ConfirmedTopic] = {}
    for time, digest in latest_alerts(view, watch.id, limit):
        for one in read_documents(view, [digest], StoredDocument):
            topic, match = read_topic(view, one.current_topic_id or ""), _article(one, titles)
            others = _first_articles(view, topic.id, titles) if watch.every == "topic" else []
            articles = [match, *(article for article in others if article != match)]
            snippet = snippet_for(watch, one.title, one.text, one.detected_language)
            entry = topic.id if watch.every == "topic" else digest
            alerted.pop(entry, None)
            alerted[entry] = ConfirmedTopic(f"{watch.id}/{digest}", time, topic, articles, snippet)
    return _with_storylines(view, list(alerted.values()))


def _with_storylines(view: View, entries: list[ConfirmedTopic]) -> list[ConfirmedTopic]:
    totals = read_totals(view, {entry.topic.storyline_id for entry in entries})
    main_topics = read_main_topics(view, totals.values())

    def followed_by(topic: Topic) -> Storyline | None:
        storyline = totals.get(topic.storyline_id)
        if not storyline or storyline.first_seen >= topic.first_seen:
            return None
        main = main_topics.get(storyline.main_topic_id)
        return with_words(storyline, main) if main and main.id != topic.id else storyline

    return [replace(entry, follows=followed_by(entry.topic)) for entry in entries]


def _first_articles(view: View, topic_id: str, titles: TitleCache) -> list[Article]:
    return [_article(one, titles) for one in read_headings(view, member_digests(view, topic_id, _ARTICLES_A_TOPIC))]


def _article(heading: Heading | StoredDocument, titles: TitleCache) -> Article:
    url = heading.url if len(heading.url or "") <= _LONGEST_URL else None
    return Article(titles.plain(heading.title), heading.source and _shortened(heading.source), url)


def _shortened(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else f"{name[:_LONGEST_NAME]}…"
