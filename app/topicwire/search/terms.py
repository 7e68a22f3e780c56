"""All the terms that a document can be found by."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import orjson
import xxhash

from topicwire.domain.document import Document
from topicwire.domain.stored_document import StoredDocument
from topicwire.search.lines import line_of_terms
from topicwire.text.language import DEFAULT_LANGUAGE, detect_language, stated_language
from topicwire.text.markup import plain_text
from topicwire.text.source import Credit, credit_of, site_named, site_of

MOST_METADATA_VALUES = 1000


class Terms(NamedTuple):
    """`title` and `text` are lines of terms: see `line_of_terms`. A *tag* stands for a field's value."""

    language: str
    title: str
    text: str
    tags: list[str]


def tag(field: str, value: str) -> str:
    """The same for any case or spacing of the value. Its first sign is in no word."""
    plain = " ".join(value.casefold().split())
    return "¶" + xxhash.xxh3_64_hexdigest(f"{field}\0{plain}".encode())


EVERY_DOCUMENT = tag("", "")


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
    return Terms(
        language,
        line_of_terms(plain_text(document.title), language),
        line_of_terms(plain_text(document.text), language),
        tags_of(document, language, document.feed_id, topic_id),
    )


def tags_of(document: Document | StoredDocument, language: str, feed_id: str | None, topic_id: str | None) -> list[str]:
    fields = [("language", language), ("feed", feed_id), ("topic", topic_id)]
    fields += islice(_values("metadata", document.metadata), MOST_METADATA_VALUES)
    tags = [tag(field, value) for field, value in fields if value]
    return [EVERY_DOCUMENT, *dict.fromkeys([*tags, *_source_tags(credit_of(document))])]


@lru_cache(maxsize=4096)
def _source_tags(credit: Credit) -> tuple[str, ...]:
    sources = [credit.name, site_named(credit.name), credit.host, credit.host and site_of(credit.host)]
    return tuple(tag("source", source) for source in sources if source)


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
