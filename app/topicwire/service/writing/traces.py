"""What a text that is erased or replaced would leave behind in its topics' words.

One rule keeps them clean: a topic's description, and every quote of it, uses only words of documents that are or were
in the topic. So when a text goes, only those topics need a look. A few of each one's documents are its *witnesses*:
a word of the old text may stay if a witness has it too. No topic is read whole, and in doubt a word goes.
"""

import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import product

import orjson

from topicwire.archive.documents import member_digests
from topicwire.archive.filings import Filing, read_filings
from topicwire.archive.topics import read_family, read_quotes, read_records
from topicwire.archive.view import View
from topicwire.detection.effects.kinds import Described
from topicwire.detection.revisions import Version, description_of
from topicwire.domain.language import language_code
from topicwire.domain.topic import SourceCount, TimelineBin, Topic, under_title
from topicwire.service.writing.transaction import Tokenised, Transaction
from topicwire.text.lexicon import lexicon_for
from topicwire.text.prepared import MOST_WORDS, Languages, Prepared, prepare, prepare_many
from topicwire.text.words import split_words

_WITNESSES = 10


@dataclass(slots=True)
class StoredTopic:
    """A topic that loses text. `witnesses` are its first documents, as they will be after the commit."""

    summary: Topic
    heat: float
    quotes: dict[str, str | bytes]
    witnesses: list[Prepared]


def read_stored_topics(
    view: View, transaction: Transaction, old: Collection[Filing], new: Mapping[str, Prepared]
) -> dict[str, StoredTopic]:
    """The topics that some documents are or were in. Those without a `new` version are about to go."""
    topics, leaving = {}, {filing.digest for filing in old if filing.document.id not in new}
    for summary, heat, _ in read_records(view, _topic_ids(old)):
        witnesses = [
            new.get(one.document.id) or _prepared(one, transaction) for one in _witnesses(view, summary.id, leaving)
        ]
        topics[summary.id] = StoredTopic(summary, heat, {**read_quotes(view, read_family(view, summary.id))}, witnesses)
    return topics


def tokenise_ahead(view: View, leaving: Collection[Filing], languages: Languages) -> Tokenised:
    """The documents that are about to go, and their topics' witnesses and quotes."""
    digests, ahead = {filing.digest for filing in leaving}, Tokenised()
    filings = [*leaving, *(one for topic_id in _topic_ids(leaving) for one in _witnesses(view, topic_id, digests))]
    for language in {one.detected_language for one in filings}:
        same = {one.digest: one.document for one in filings if one.detected_language == language}
        ahead.documents.update(zip(same, prepare_many([*same.values()], languages, read_in=language), strict=True))
    for prepared in ahead.documents.values():
        _words_in(prepared.headline, prepared.language, ahead)
    for summary, _, _ in read_records(view, _topic_ids(leaving)):
        read_in = {ahead.documents[one.digest].language for one in leaving if summary.id in one.topic_ids}
        for words, language in product(read_quotes(view, read_family(view, summary.id)).values(), read_in):
            for text in orjson.loads(words).values():
                _words_in(text, language, ahead)
    return ahead


def version_of(filing: Filing, transaction: Transaction) -> Version:
    language = filing.detected_language
    is_sure = language is not None and language_code(language) == language
    is_copy = filing.duplicate_of is not None
    return Version(_prepared(filing, transaction), filing.topic_ids[0], filing.time, is_copy, is_sure)


def recount_source(topic: StoredTopic, document: Prepared, change: int) -> None:
    """Count a document in or out of the `sources` of a topic so old that the detector has forgotten it."""
    name = document.source_name or document.source
    counts = Counter({one.source: one.count for one in topic.summary.sources})
    counts[next((known for known in counts if known.casefold() == name.casefold()), name)] += change
    sources = [SourceCount(source, count) for source, count in counts.most_common() if source and count > 0]
    topic.summary = replace(topic.summary, sources=sources)


def recount_time(topic: StoredTopic, old: datetime, new: datetime) -> None:
    """Likewise move a document in its timeline."""
    summary = topic.summary
    counts = Counter({bin.start: bin.count for bin in summary.timeline})
    counts[max((start for start in counts if start <= old), default=old)] -= 1
    counts[new.replace(minute=0, second=0, microsecond=0)] += 1
    topic.summary = replace(
        summary,
        first_seen=min(summary.first_seen, new),
        last_seen=max(summary.last_seen, new),
        timeline=[TimelineBin(start, count) for start, count in sorted(counts.items()) if count > 0],
    )


def record_news(transaction: Transaction, topics: Mapping[str, StoredTopic]) -> None:
    """Write what the engine has changed so far, and keep the summaries in step with it."""
    news = transaction.record_news()
    for notice in news.notices:
        # A later update in this commit may replace the text that a new caption quotes.
        if notice.type == "topic.confirmed" and (topic := topics.get(notice.data["topic_id"])):
            key = f"{topic.summary.id}/{notice.type}"
            topic.quotes[key] = transaction.changes.quotes[key] or "{}"
    for summary, heat in news.topics:
        if topic := topics.get(summary.id):
            topic.summary, topic.heat = summary, heat


def remove_traces(
    transaction: Transaction, topic: StoredTopic, old: Sequence[Prepared], new: Sequence[Prepared]
) -> None:
    """Clean a topic's words, once the engine has taken the old texts out and `record_news` has been called."""
    staying, known = [*new, *topic.witnesses], transaction.tokenised
    lost = _words_of(old, known) - _words_of(staying, known)
    languages = {prepared.language for prepared in old}

    def is_trace(text: str) -> bool:
        is_from_old, is_from_staying = (any(text in one.headline for one in group) for group in (old, staying))
        has_lost_word = any(not lost.isdisjoint(_words_in(text, language, known)) for language in languages)
        return has_lost_word or (is_from_old and not is_from_staying)

    # An editor's title may tell of the documents in other words, so it goes with the last of them.
    is_emptied = not (new or topic.summary.document_count)
    for key, words in topic.quotes.items():
        if is_emptied or any(map(is_trace, orjson.loads(words).values())):
            transaction.changes.quotes[key] = None
    _describe_again(transaction, topic)


def _topic_ids(filings: Collection[Filing]) -> list[str]:
    return [*dict.fromkeys(id for filing in filings for id in filing.topic_ids)]


def _witnesses(view: View, topic_id: str, leaving: Collection[str]) -> list[Filing]:
    digests = [one for one in member_digests(view, topic_id, _WITNESSES + len(leaving)) if one not in leaving]
    return read_filings(view, digests[:_WITNESSES])


def _prepared(filing: Filing, transaction: Transaction) -> Prepared:
    ahead = transaction.tokenised.documents.get(filing.digest)
    if ahead and ahead.document == filing.document:
        return ahead
    return prepare(filing.document, transaction.engine.state.languages, read_in=filing.detected_language)


def _describe_again(transaction: Transaction, topic: StoredTopic) -> None:
    state = transaction.engine.state
    known = state.topics_by_id.get(topic.summary.id)
    if known and state.has_members(known):  # The engine has done it.
        return
    words = description_of(state, topic.summary.id, topic.witnesses)
    if known:
        transaction.engine.apply([words])
    else:
        topic.summary = under_title(described(topic.summary, words), topic.summary.title)
        transaction.put_topic(topic.summary, topic.heat)


def described(topic: Topic, words: Described) -> Topic:
    """New words for a topic that the engine has forgotten."""
    return replace(
        topic,
        label=words.label,
        keywords=words.keywords,
        headline=words.headline,
        headline_id=words.headline_id,
        headlines={},
    )


def _words_of(documents: Iterable[Prepared], known: Tokenised) -> set[str | int]:
    """All that documents can give to a topic's words: their headlines, and their terms."""
    words = set[str | int]()
    for one in documents:
        words.update(_words_in(one.headline, one.language, known), one.body["key"].tolist())
        words.update(map(str.casefold, one.all_words()))
    return words - {0, ""}


def _words_in(text: str, language: str, known: Tokenised) -> set[str | int]:
    """Each word as written, and its term's key, by which it is known in other inflections."""
    if (text, language) not in known.quotes:
        written = split_words(unicodedata.normalize("NFKC", text).casefold().replace("’", "'"))
        keys = lexicon_for(language).tokens(text, MOST_WORDS)["key"].tolist()
        known.quotes[text, language] = {*(word.removesuffix("'s") for word in written), *keys}
    return known.quotes[text, language]
