"""All the terms that a document can be found by."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import orjson
import xxhash

from topicwire.domain.document import Document
from topicwire.domain.stored_document import StoredDocument
from topicwire.search.lines import BAR, line_of_terms, lines_of
from topicwire.search.outlets import keys_of
from topicwire.text.language import DEFAULT_LANGUAGE, detect_language, stated_language
from topicwire.text.markup import plain_text
from topicwire.text.source import Credit, credit_of

MOST_METADATA_VALUES = 1000


class Terms(NamedTuple):
    """The title's line of terms and the text's `Lines`, with a space at each end. A *tag* is a field's value."""

    language: str
    title: str
    prominent: str
    lead: str
    text: str
    tags: list[str]


def tag(field: str, value: str) -> str:
    """The same for any case or spacing of the value. Its first sign is in no word."""
    plain = " ".join(value.casefold().split())
    return "¶" + xxhash.xxh3_64_hexdigest(f"{field}\0{plain}".encode())


EVERY_DOCUMENT = tag("", "")
WITHOUT_CAPITALS = tag("", "without capitals")


def language_of(document: StoredDocument, setting: str) -> str:
    """The language that it was read in. Release 0.1.0 did not store that, so there it is found again."""
    return (
        document.detected_language
        or stated_language(document.language, setting)
        or detect_language(plain_text(document.title), plain_text(document.text), DEFAULT_LANGUAGE)
    )


def document_terms(document: StoredDocument, topic_id: str | None, language_setting: str = "auto") -> Terms:
    """`topic_id` is what `topic:` will find it by."""
    language = language_of(document, language_setting)
    tags = tags_of(document, language, document.feed_id, topic_id)
    return terms_from(language, plain_text(document.title), plain_text(document.text), tags)


def terms_from(language: str, title: str, text: str, tags: list[str], bar: float = BAR) -> Terms:
    """`title` and `text` have no markup. Where there is no title, the lead stands in for it."""
    title_line = line_of_terms(title, language)
    lines = title_line, *lines_of(text, language, bar if title_line else 0.0)
    title, prominent, lead, rest = (f" {line} " for line in lines)
    return Terms(language, title, prominent, lead, rest, tags)


def tags_of(document: Document | StoredDocument, language: str, feed_id: str | None, topic_id: str | None) -> list[str]:
    fields = [("language", language), ("feed", feed_id), ("topic", topic_id)]
    fields += islice(_values("metadata", document.metadata), MOST_METADATA_VALUES)
    tags = [tag(field, value) for field, value in fields if value]
    tags += [WITHOUT_CAPITALS] if (document.title + document.text).islower() else []
    return [EVERY_DOCUMENT, *dict.fromkeys([*tags, *_source_tags(credit_of(document))])]


@lru_cache(maxsize=4096)
def _source_tags(credit: Credit) -> tuple[str, ...]:
    return tuple(tag(*key) for key in sorted(keys_of(credit)))


def _values(path: str, value: object) -> Iterator[tuple[str, str]]:
    """
    >>> list(_values("metadata", {"desk": ["Sport", 7], "by": {"staff": True}}))
    [('metadata.desk', 'Sport'), ('metadata.desk', '7'), ('metadata.by.staff', 'true')]
    """
    if isinstance(value, dict):
        for name, part in value.items():
            yield from _values(f"{path}.{name}", part)
    elif isinstance(value, list):
        for part in value:
            yield from _values(path, part)
    elif value is not None:
        yield path, value if isinstance(value, str) else orjson.dumps(value).decode()
