"""A topic's portrait: what a reader needs to know the story without opening an article."""

import re
from dataclasses import dataclass

from topicwire.archive.documents import Growth, read_documents, read_members
from topicwire.archive.view import View
from topicwire.domain.digests import id_digest
from topicwire.domain.stored_document import ListedDocument, StoredDocument
from topicwire.domain.topic import Quotation, Report, Topic
from topicwire.service.reading.leads import MOST_LISTED, outlet_of, read_closest, report_of, summary_of, with_names
from topicwire.service.reading.pictures import read_pictures
from topicwire.text.headline import one_line
from topicwire.text.inert import web_link
from topicwire.text.label import SHORTEST_STATEMENT
from topicwire.text.markup import plain_text
from topicwire.text.sentences import paragraphs_of

_MOST_OUTLETS = 30
_SHORTEST_TEASER, _LONGEST_TEASER = 80, 400
_MOST_MARKUP = 10_000
_MOST_CACHED = 5000
_LINK = re.compile(r"https?://\S+")
_SENTENCES = re.compile(r".{80,}(?:[.!?][\"”’»]?(?= [^a-z])|[。！？।])")


@dataclass(frozen=True, slots=True)
class Portrait:
    """`reports` has each outlet's first article. `lead` is the one to open, and `author` is that one's."""

    lead: Report
    author: str | None
    image: str | None
    summary: list[Quotation]
    reports: list[Report]
    keywords: list[str]


class Portraits:
    """Feed readers ask for the same topics every few minutes, so a portrait is kept until its topic changes."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, str], tuple[object, Portrait]] = {}

    def of(self, view: View, topic: Topic, growth: Growth) -> Portrait:
        key, version = (view.stream.epoch, topic.id), (growth, topic.document_count, topic.headline_id, topic.headline)
        if (known := self._known.get(key)) is None or known[0] != version:
            if len(self._known) >= _MOST_CACHED:
                self._known.clear()
            known = self._known[key] = version, _portrait(view, topic)
        return known[1]


def _portrait(view: View, topic: Topic) -> Portrait:
    members = read_members(view, topic.id, ListedDocument, None, MOST_LISTED).items
    headline = [one for one in members if one.id == topic.headline_id]
    if topic.headline_id and not headline:
        headline += read_documents(view, [id_digest(topic.headline_id)], ListedDocument)
    lead = next((one for one in (*headline, *members) if web_link(one.url)), members[0])
    # An outlet that only printed a copy comes after those that count as sources.
    firsts: dict[str, ListedDocument] = {}
    for one in sorted(members, key=lambda one: one.duplicate_of is not None):
        firsts.setdefault(outlet_of(one), one)
    closest = read_closest(view, topic.headline, members)
    # The opening of a lone article says more than sentences that are picked from it.
    summary = (summary_of(topic.headline, closest) if len(closest) > 1 else []) or _teaser(topic.headline, closest)
    with_texts = {one.id: one for one in closest}  # A text stands in for a missing title.
    reports = [report_of(with_texts.get(one.id, one)) for one in [lead, *firsts.values()][: 1 + _MOST_OUTLETS]]
    image = read_pictures(view, [topic], headline).get(topic.id)
    return Portrait(reports[0], lead.author, image, summary, reports[1:], with_names(view, topic).keywords)


def _teaser(headline: str, documents: list[StoredDocument]) -> list[Quotation]:
    """The opening of the first text that says more than its title."""
    for document in documents:
        titles = (one_line(plain_text(document.title[:_MOST_MARKUP])), headline)
        text = ""
        for paragraph in paragraphs_of(document.text, _MOST_MARKUP, document.title):
            if len(text) < _SHORTEST_TEASER and paragraph not in titles and _is_prose(paragraph):
                text = f"{text} {paragraph}".strip()
        # An aggregator's text is the title again, with the outlet's name.
        if text and (len(text) > 1.5 * len(titles[0]) or titles[0][:20] not in text):
            report = report_of(document)
            return [Quotation(_opening(text), report.id, report.source, report.url)]
    return []


def _is_prose(paragraph: str) -> bool:
    """Not a button, a link with its label, or a picture's credit in brackets.

    >>> [_is_prose(one) for one in ("Read more...", "Article URL: https://post.example/ferry", "Tugs reach the ferry.")]
    [False, False, True]
    """
    return len(_LINK.sub("", paragraph).encode()) >= SHORTEST_STATEMENT and paragraph[0] + paragraph[-1] != "()"


def _opening(text: str) -> str:
    """
    >>> [_opening(text)[-12:] for text in ("Short.", "A ferry is aground. " * 50, "ferry " * 99)]
    ['Short.', ' is aground.', 'ferry ferry…']
    """
    if len(text) <= _LONGEST_TEASER:
        return text
    start = text[:_LONGEST_TEASER]
    return whole[0] if (whole := _SENTENCES.match(start)) else f"{start.rpartition(' ')[0] or start}…"
