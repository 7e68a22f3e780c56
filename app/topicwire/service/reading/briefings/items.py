"""Tells a storyline in a briefing: its main story in the period, what else is new in it, and what came before."""

from collections.abc import Sequence
from dataclasses import replace
from html import escape

from topicwire.archive.documents import read_documents
from topicwire.archive.storylines import earlier_topic_ids
from topicwire.archive.topics import read_topic, read_topics
from topicwire.domain.briefing import MOST_DEVELOPMENTS, BriefingItem, Development
from topicwire.domain.digests import id_digest
from topicwire.domain.stored_document import ListedDocument, StoredDocument
from topicwire.domain.topic import Quotation, Report, Topic
from topicwire.search.matcher import Matcher
from topicwire.search.terms import language_of
from topicwire.service.reading.briefings.choice import Affair
from topicwire.service.reading.briefings.period import Period, Story, names_subject
from topicwire.service.reading.leads import read_closest, report_of, summary_of, with_leads
from topicwire.service.reading.search import fields_of, found_document
from topicwire.service.reading.sources import count_sources_of
from topicwire.text.label import best_headline
from topicwire.text.language import DEFAULT_LANGUAGE
from topicwire.text.sentences import paragraphs_of, split_sentences

_ARTICLES = 5
_MOST_EARLIER, _SHARED_KEYWORDS = 20, 2
_MOST_CHARACTERS = 20_000
# With fewer, nothing shows which words are the news, so a second sentence is often the first in other words.
_SOURCES_FOR_DETAILS = 4


def item_of(period: Period, affair: Affair, watch_ids: list[str], language: str | None) -> BriefingItem:
    story, *others = affair.stories
    (topic,) = with_leads(period.view, [read_topic(period.view, story.topic_id)])
    headline = _headline(topic, story, language)
    topic = replace(topic, headline=topic.title or headline.title, headline_id=headline.id, url=headline.url)
    closest = read_closest(period.view, topic.headline, story.documents)
    document_count = period.count([topic.id])[topic.id]
    source_count = _count_sources(period, topic, story.document_count, story.documents)
    best = read_documents(period.view, [id_digest(headline.id)], StoredDocument)
    summary = _summary(topic.headline, closest, story.matcher)
    if story.matcher and source_count < _SOURCES_FOR_DETAILS:
        summary = summary[:1]
    return BriefingItem(
        **fields_of(replace(topic, summary=summary), Topic),
        is_new=period.begins(topic),
        period_document_count=document_count,
        period_source_count=_count_sources(period, topic, document_count, period.latest_of(topic.id)),
        articles=list(map(report_of, closest[:_ARTICLES])),
        match=found_document(next(best), story.matcher) if story.matcher else None,
        match_count=story.document_count if story.matcher else None,
        match_source_count=source_count if story.matcher else None,
        headline_language=story.languages[headline.id],
        is_named_in_headline=_names_it(story, topic.headline, story.languages[headline.id]),
        watch_ids=watch_ids,
        developments=[_development(period, other, language) for other in others[:MOST_DEVELOPMENTS]],
        development_count=len(others),
        earlier=_earlier(period, affair, topic),
    )


def _development(period: Period, story: Story, language: str | None) -> Development:
    topic = read_topic(period.view, story.topic_id)
    sources = _count_sources(period, topic, story.document_count, story.documents)
    headline = _headline(topic, story, language)
    return _line(topic, headline, story.languages[headline.id], period.begins(topic), story.document_count, sources)


def _earlier(period: Period, affair: Affair, main: Topic) -> Development | None:
    """A broad storyline has many threads. So of its large earlier topics, take the one most like the main story.

    With a subject it must name that, and be alike in other words, of which one is in both headlines.
    """
    story, language = affair.stories[0], _language(main) or DEFAULT_LANGUAGE
    keywords = {word.casefold() for word in main.keywords if not _names_it(story, word, language)}

    def likeness(topic: Topic) -> int:
        shared = keywords.intersection(map(str.casefold, topic.keywords))
        is_shown = any(word in topic.headline.casefold() and word in main.headline.casefold() for word in shared)
        fits_subject = not story.matcher or (is_shown and _names_it(story, topic.headline, language))
        return len(shared) if fits_subject and _language(topic) == _language(main) else 0

    view, told = period.view, {one.topic_id for one in affair.stories}.union(period.excluded)
    ids = earlier_topic_ids(view, story.size.storyline_id, period.since, len(told) + _MOST_EARLIER)
    topic = max(read_topics(view, [id for id in ids if id not in told][:_MOST_EARLIER]), key=likeness, default=None)
    if topic and topic.headline_id and likeness(topic) >= _SHARED_KEYWORDS:
        for document in read_documents(view, [id_digest(topic.headline_id)], ListedDocument):
            report = replace(report_of(document), title=topic.headline)
            return _line(topic, report, document.detected_language, False, topic.document_count, topic.source_count)
    return None


def _names_it(story: Story, text: str, language: str) -> bool:
    return story.matcher is not None and names_subject(story.matcher, text, language)


def _language(topic: Topic) -> str | None:
    return topic.languages[0].language if topic.languages else None


def _line(
    topic: Topic, headline: Report, language: str | None, is_new: bool, documents: int, sources: int
) -> Development:
    return Development(
        id=topic.id,
        headline=topic.title or headline.title,
        headline_language=language,
        url=headline.url,
        source=headline.source,
        published_at=headline.published_at,
        is_new=is_new,
        document_count=documents,
        source_count=sources,
    )


def _headline(topic: Topic, story: Story, wanted_language: str | None) -> Report:
    """The topic's own may be old, in another language, or silent on the subject. Then another document gives it."""
    reports = [(report_of(one), story.languages[one.id]) for one in story.documents]
    reports = [(report, language) for report, language in reports if language == wanted_language] or reports
    naming = [report for report, language in reports if _names_it(story, report.title, language)]
    choice = naming or [report for report, _ in reports]
    if own := next((report for report in choice if report.id == topic.headline_id), None):
        return own if naming else replace(own, title=topic.headline)
    if titled := [report for report in choice if report.title]:
        return titled[best_headline([report.title for report in titled], topic.keywords)]
    return report_of(next(read_documents(story.period.view, [id_digest(choice[0].id)], StoredDocument)))


def _summary(headline: str, documents: Sequence[StoredDocument], matcher: Matcher | None) -> list[Quotation]:
    """With a subject, of sentences that name it. If only titles do, it is the story's usual summary."""
    summary = summary_of(headline, documents)
    if not matcher:
        return summary
    languages = {one.id: language_of(one, matcher.language_setting) for one in documents}
    naming = [quote for quote in summary if names_subject(matcher, quote.text, languages[quote.document_id])]
    if naming and naming[0] == summary[0]:
        return naming
    # The first is nearest to the headline, so it is in the reader's language.
    readable = [one for one in documents if languages[one.id] == languages[documents[0].id]]
    # Sentences that have lost their neighbours make poor details, so only an opening is taken from them.
    return summary_of(headline, [_only_naming(matcher, one) for one in readable])[:1] or naming or summary


def _only_naming(matcher: Matcher, document: StoredDocument) -> StoredDocument:
    language = language_of(document, matcher.language_setting)
    prose = paragraphs_of(document.text, _MOST_CHARACTERS, document.title)
    paragraphs = (one for one in prose if names_subject(matcher, one, language))
    sentences = (sentence for paragraph in paragraphs for sentence in split_sentences(paragraph, language))
    naming = (f"<p>{escape(sentence)}</p>" for sentence in sentences if names_subject(matcher, sentence, language))
    return replace(document, text="".join(naming))


def _count_sources(period: Period, topic: Topic, count: int, latest: Sequence[ListedDocument]) -> int:
    """Among `count` of a topic's documents, of which these are the last."""
    if count == topic.document_count:
        return topic.source_count
    return max(min(count_sources_of(latest, period.settings.source_aliases), topic.source_count), 1)
