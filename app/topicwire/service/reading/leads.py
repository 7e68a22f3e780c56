"""What makes a topic fit to be shown: its link, its first report and its summary.

They are read from its documents each time and never stored, so they hold nothing of an erased one.
"""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from topicwire.domain.document import Document
from topicwire.domain.stored_document import ListedDocument, StoredDocument
from topicwire.domain.topic import Quotation, Report, Topic
from topicwire.search.terms import language_of
from topicwire.store.documents import (
    earliest_members,
    read_document,
    read_latest_members,
    read_members,
    scan_listed,
)
from topicwire.store.errors import NotFound, ShelfUnavailable
from topicwire.store.redis.connection import Store
from topicwire.store.redis.layout import id_digest
from topicwire.store.shelf import without_shelved
from topicwire.store.topics import read_survivors, read_topic
from topicwire.text.headline import bare_headline, shown_headline
from topicwire.text.inert import web_link
from topicwire.text.language import DEFAULT_LANGUAGE, stated_language
from topicwire.text.markup import plain_text
from topicwire.text.source import credit_of
from topicwire.text.summary import Text, summarize, words_in

AnyTopic = TypeVar("AnyTopic", bound=Topic)

MOST_LISTED = 100
_MOST_QUOTED = 10
_MOST_MARKUP = 5000
_LONGEST_SOURCE = 200
_LONGEST_URL = 4096


def in_language(topic: Topic, tag: str | None) -> Topic:
    """With its headline in a reader's language, if it has one. Its link and summary follow, so they come after."""
    own = topic.headlines.get(stated_language(tag, "auto") or "")
    return replace(topic, headline=own.text, headline_id=own.document_id) if own else topic


async def with_leads(store: Store, stream: str, topics: Sequence[AnyTopic]) -> list[AnyTopic]:
    """The topics with their `url` and `first_document`.

    A long story's first documents may have left Redis. While the archive is away it is still listed, without them.
    """
    firsts = await earliest_members(store, stream, [topic.id for topic in topics if topic.document_count])
    headlines = {topic.id: id_digest(topic.headline_id) for topic in topics if topic.headline_id}
    wanted = list({*firsts.values(), *headlines.values()})
    try:
        reports = await _reports_of(store, stream, wanted)
    except ShelfUnavailable:
        reports = await _reports_of(store, stream, await without_shelved(store, stream, wanted))

    def completed(topic: AnyTopic) -> AnyTopic:
        first, headline = (reports.get((topic.id, digests.get(topic.id, ""))) for digests in (firsts, headlines))
        linked = headline or first  # Release 0.1.0 did not note whose the headline is.
        return replace(topic, url=linked.url if linked else None, first_document=first)

    return list(map(completed, topics))


async def _reports_of(store: Store, stream: str, digests: Sequence[str]) -> dict[tuple[str | None, str], Report]:
    """By topic and digest."""
    parts = scan_listed(store, stream, digests)
    return {(one.current_topic_id, id_digest(one.id)): report_of(one) async for part in parts for one in part}


async def best_link(store: Store, stream: str, topic_id: str) -> str | None:
    """That of the topic's headline, or else the first that its first documents have."""
    survivor = (await read_survivors(store, stream, [topic_id]))[topic_id]
    (topic,) = await with_leads(store, stream, [await read_topic(store, stream, survivor)])
    if link := web_link(topic.url):
        return link
    first = await read_members(store, stream, survivor, None, _MOST_QUOTED)
    return next(filter(None, (web_link(document.url) for document in first.items)), None)


async def quote_topic(store: Store, stream: str, topic: Topic) -> list[Quotation]:
    """From the topic's latest documents."""
    if not topic.document_count:
        return []
    latest = await read_latest_members(store, stream, topic.id, None, None, MOST_LISTED)
    return await summary_of(topic.headline, await read_closest(store, stream, topic.headline, latest))


async def read_closest(
    store: Store, stream: str, headline: str, documents: Sequence[ListedDocument]
) -> list[StoredDocument]:
    """A few of the documents, with their texts: those whose titles say what the headline says, from many outlets."""
    closest = []
    for document in await asyncio.to_thread(_closest, headline, documents):
        with suppress(NotFound):
            closest.append(await read_document(store, stream, document.id))
    return closest


async def summary_of(headline: str, documents: Sequence[StoredDocument]) -> list[Quotation]:
    def quote() -> list[Quotation]:
        texts = [Text(one.title, one.text, language_of(one, "auto"), one.source, outlet_of(one)) for one in documents]
        quoted = ((report_of(documents[place]), text) for place, text in summarize(headline, texts))
        return [Quotation(text, report.id, report.source, report.url) for report, text in quoted]

    return await asyncio.to_thread(quote)


def report_of(document: ListedDocument) -> Report:
    title = plain_text(document.title[:_MOST_MARKUP])
    text = plain_text(document.text[:_MOST_MARKUP]) if isinstance(document, StoredDocument) else ""
    return Report(
        id=document.id,
        title=shown_headline(title, bare_headline(title, document.source), text),
        source=(document.source or "").strip()[:_LONGEST_SOURCE] or _source_of(document) or None,
        url=document.url if len(document.url or "") <= _LONGEST_URL else None,
        published_at=document.counted_at,
    )


def outlet_of(document: ListedDocument) -> str:
    """A document that names no source is one of its own, as in `source_count`."""
    return _source_of(document) or f"\n{document.id}"


def _source_of(document: ListedDocument) -> str:
    return credit_of(Document.model_construct(source=document.source, url=document.url)).source


def _closest(headline: str, documents: Sequence[ListedDocument]) -> list[ListedDocument]:
    def closeness(document: ListedDocument) -> float:
        language = document.detected_language or DEFAULT_LANGUAGE
        wanted, own = (words_in(text, language) for text in (headline, plain_text(document.title[:_MOST_MARKUP])))
        return len(wanted & own) / (len(wanted | own) or 1)

    ranked = sorted(documents, key=lambda one: (one.duplicate_of is not None, -closeness(one), one.counted_at))
    best_of_outlets = {outlet_of(document): document.id for document in reversed(ranked)}.values()
    return sorted(ranked, key=lambda document: document.id not in best_of_outlets)[:_MOST_QUOTED]
