"""What erased documents would leave behind in the words that describe others."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from topicwire.domain.document import Document
from topicwire.domain.stored_document import ListedDocument
from topicwire.domain.topic import Topic
from topicwire.store.documents import Filing
from topicwire.text.headline import bare_headline
from topicwire.text.label import label_for
from topicwire.text.markup import plain_text
from topicwire.text.words import character_pairs, split_words


class Traces:
    """The words of documents that leave a topic which are in no title that stays."""

    def __init__(self, leaving: Sequence[Document], staying: Sequence[ListedDocument]) -> None:
        self._words = {word for document in leaving for word in _all_words(f"{document.title}\n{document.text}")}
        for member in staying:
            self._words -= _all_words(member.title)

    def are_in(self, text: str) -> bool:
        return not self._words.isdisjoint(_words(text))


def topic_without(topic: Topic, filing: Filing, staying: Sequence[ListedDocument]) -> Topic:
    """The summary, less one document, of a topic so old that the detector has forgotten it."""
    traces, count = Traces([filing.document], staying), topic.document_count - 1
    keywords = [word for word in topic.keywords if not traces.are_in(word)]
    others = (bare_headline(plain_text(member.title), member.source) for member in staying if member.title)
    headline = next(others, next(iter(keywords), "")) if traces.are_in(topic.headline) else topic.headline
    label = label_for(headline) if traces.are_in(topic.label) else topic.label
    start = max((bin.start for bin in topic.timeline if bin.start <= filing.time), default=None)
    timeline = [replace(bin, count=bin.count - (bin.start == start)) for bin in topic.timeline]
    return replace(
        topic,
        label=label,
        keywords=keywords,
        headline=headline,
        document_count=count,
        source_count=min(topic.source_count, count),
        timeline=[bin for bin in timeline if bin.count],
    )


def _all_words(text: str) -> set[str]:
    """In a script without spaces, a keyword can be any piece of a run: one character, or several pairs."""
    return _words(text) | _words(text, list)


def _words(text: str, cut: Callable[[str], list[str]] = character_pairs) -> set[str]:
    # A label drops the ending of "Skarvik's".
    return {word.replace("’", "'").removesuffix("'s") for word in split_words(plain_text(text).casefold(), cut)}
