"""What makes a topic fit to be shown: its link, its first report, its names and its summary.

They are read from its documents each time and never stored, so they hold nothing of an erased one.
"""

from collections.abc import Sequence
from dataclasses import replace

from topicwire.archive.documents import (
    earliest_members,
    latest_positions,
    latest_versions,
    read_documents,
    read_members,
)
from topicwire.archive.topics import read_topic, survivor_of
from topicwire.archive.view import View
from topicwire.domain.digests import id_digest
from topicwire.domain.document import Document
from topicwire.domain.stored_document import ListedDocument, StoredDocument
from topicwire.domain.topic import Quotation, Report, Topic
from topicwire.search.terms import language_of
from topicwire.service.reading.pictures import read_pictures
from topicwire.text.headline import bare_headline, shown_headline
from topicwire.text.inert import web_link
from topicwire.text.language import DEFAULT_LANGUAGE, stated_language
from topicwire.text.markup import plain_text
from topicwire.text.source import credit_of
from topicwire.text.summary import Text, summarize, words_in
from topicwire.text.wording import MOST_DOCUMENTS, AnyTopic, Article, worded

MOST_LISTED = 100
_MOST_QUOTED = 10
_MOST_MARKUP = 5000
_LONGEST_SOURCE = 200
_LONGEST_URL = 4096


def in_language(topic: Topic, tag: str | None) -> Topic:
    """With its headline in a reader's language, if it has one. Its link and summary follow, so they come after."""
    own = topic.headlines.get(stated_language(tag, "auto") or "")
    return replace(topic, headline=own.text, headline_id=own.document_id) if own else topic


def with_leads(view: View, topics: Sequence[AnyTopic]) -> list[AnyTopic]:
    """The topics with their `url`, `first_document`, `image` and `names`, and with the keywords that readers see."""
    return [with_names(view, topic) for topic in with_links(view, topics)]


def with_links(view: View, topics: Sequence[AnyTopic]) -> list[AnyTopic]:
    firsts = earliest_members(view, [topic.id for topic in topics if topic.document_count])
    headlines = {topic.id: id_digest(topic.headline_id) for topic in topics if topic.headline_id}
    documents = [*read_documents(view, list({*firsts.values(), *headlines.values()}), ListedDocument)]
    pictures = read_pictures(view, topics, documents)
    reports = {(one.current_topic_id, id_digest(one.id)): report_of(one) for one in documents}

    def completed(topic: AnyTopic) -> AnyTopic:
        first, headline = (reports.get((topic.id, digests.get(topic.id, ""))) for digests in (firsts, headlines))
        linked = headline or first  # Release 0.1.0 did not note whose the headline is.
        return replace(topic, url=linked.url if linked else None, first_document=first, image=pictures.get(topic.id))

    return list(map(completed, topics))


def with_names(view: View, topic: AnyTopic) -> AnyTopic:
    versions = latest_versions(view, topic.id, MOST_DOCUMENTS)

    def read() -> list[Article]:
        documents = read_documents(view, list(reversed(versions)), StoredDocument)
        return [Article(one.title, one.text, language_of(one, "auto"), one.source) for one in documents]

    return worded(topic, [view.stream.epoch, *versions.values()], read)


def best_link(view: View, topic_id: str) -> str | None:
    """That of the topic's headline, or else the first that its first documents have."""
    survivor = survivor_of(view, topic_id)
    (topic,) = with_links(view, [read_topic(view, survivor)])
    if link := web_link(topic.url):
        return link
    first = read_members(view, survivor, ListedDocument, None, _MOST_QUOTED)
    return next(filter(None, (web_link(document.url) for document in first.items)), None)


def quote_topic(view: View, topic: Topic) -> list[Quotation]:
    """From the topic's latest documents."""
    if not topic.document_count:
        return []
    latest = list(read_documents(view, latest_positions(view, topic.id, None, None, MOST_LISTED), ListedDocument))
    return summary_of(topic.headline, read_closest(view, topic.headline, latest))


def read_closest(view: View, headline: str, documents: Sequence[ListedDocument]) -> list[StoredDocument]:
    """A few of the documents, with their texts: those whose titles say what the headline says, from many outlets."""
    return list(read_documents(view, [id_digest(one.id) for one in _closest(headline, documents)], StoredDocument))


def summary_of(headline: str, documents: Sequence[StoredDocument]) -> list[Quotation]:
    texts = [Text(one.title, one.text, language_of(one, "auto"), one.source, outlet_of(one)) for one in documents]
    quoted = ((report_of(documents[place]), text) for place, text in summarize(headline, texts))
    return [Quotation(text, report.id, report.source, report.url) for report, text in quoted]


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
