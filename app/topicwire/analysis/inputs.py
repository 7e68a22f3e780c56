"""What the library takes as documents: a DataFrame, or any of `Document`s, mappings, strings and lists of tokens."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from os import PathLike
from typing import Any
from zoneinfo import ZoneInfo

from topicwire.domain.analysis import AnalysisError
from topicwire.domain.document import Document, mended
from topicwire.frames import Frame, items_of, plain, record_of
from topicwire.sources.dates.days import ORDER_ADVICE
from topicwire.sources.errors import InvalidDocument
from topicwire.sources.fields import Record, find_parts, folded, value_at
from topicwire.sources.oversights import unread_text
from topicwire.sources.records import parse_document

Documents = Frame | Iterable[Document | Mapping[str, Any] | str | Sequence[str]]

_PARTS = ("id", "title", "text", "tokens", "published_at", "source", "url", "language")
_MOST_NAMES_SHOWN = 30
_ROWS_LOOKED_OVER = 100


class TokenisedDocument(Document):
    """A document whose words the caller has chosen. Its title is only shown."""

    tokens: list[str]


def documents_in(source: Documents, zone: ZoneInfo, fields: Mapping[str, str] | None = None) -> Iterator[Document]:
    """One document for each item, even an empty one, so that results line up with the caller's rows.

    `fields` names, for parts such as `text`, the column to read instead of the usual ones.

    >>> [(document.id, document.text) for document in documents_in(["ferry", None], ZoneInfo("UTC"))]
    [('row-0', 'ferry'), ('row-1', '')]
    """
    if isinstance(source, str | bytes | PathLike | Mapping | Document):
        raise AnalysisError(f"expected a DataFrame or a list of documents, not a single {type(source).__name__}")
    rows = _Rows(zone, fields or {})
    for number, item in enumerate(items_of(source)):
        try:
            yield item if isinstance(item, Document) else rows.document(number, _record(item))
        except InvalidDocument as error:
            cause = str(error).replace(ORDER_ADVICE, "convert the column to dates first")
            raise AnalysisError(f"row {number}: {cause}") from None
    rows.check_columns()
    if name := rows.unread:
        advice = f"{name!r} holds a long text, which was not read. If it is the text, use fields={{'text': {name!r}}}"
        # Past the function that reads the documents and the one that it serves, to the caller's line.
        warnings.warn(advice, stacklevel=4)


class _Rows:
    def __init__(self, zone: ZoneInfo, fields: Mapping[str, str]) -> None:
        if unknown := [part for part in fields if part not in _PARTS]:
            raise AnalysisError(f"fields: {unknown[0]!r} is not one of {', '.join(_PARTS)}")
        self.unread: str | None = None
        self._zone, self._named = zone, {part: str(name) for part, name in fields.items()}
        self._fields = {part: name for part, name in self._named.items() if part != "tokens"}
        self._columns: dict[str, None] = {}
        self._unseen = set(self._named.values())
        self._has_words = False

    def document(self, number: int, record: Record) -> Document:
        self._columns.update(dict.fromkeys(record))
        self._unseen = {name for name in self._unseen if value_at(record, name) is None}
        parts, tokens = find_parts(record, self._fields), self._tokens(record)
        changes: dict[str, Any] = {} if "id" in parts else {"id": f"row-{number}"}
        if "title" in parts or "text" in parts:
            self._has_words = True
        else:
            # The reader refuses a record without words, but its id and its date are still wanted.
            record, changes["title"] = record | {self._fields.get("title", "title"): "?"}, ""
        document = parse_document(record, self._zone, fields=self._fields)
        if tokens is None:
            if number < _ROWS_LOOKED_OVER and not self.unread:
                self.unread = unread_text(record, self._fields)
            return document.model_copy(update=changes)
        self._has_words = True
        return TokenisedDocument.model_construct(**vars(document) | changes, tokens=tokens)

    def check_columns(self) -> None:
        columns = ", ".join(list(self._columns)[:_MOST_NAMES_SHOWN])
        if missing := [name for name in sorted(self._unseen) if folded(name) not in map(folded, self._columns)]:
            raise AnalysisError(f"there is no column {missing[0]!r}; the columns are: {columns}")
        if self._columns and not self._has_words and not {"title", "text", *self._named.values()} & {*self._columns}:
            raise AnalysisError(
                f"no row has a title or a text: use fields={{'text': ...}} to name one of the columns: {columns}"
            )

    def _tokens(self, record: Record) -> list[str] | None:
        name = self._named.get("tokens")
        tokens = value_at(record, name) if name else record.get("tokens")
        # A column of this name often holds a count, and is then not meant.
        if tokens is None or not (name or isinstance(tokens, list)):
            return None
        if not isinstance(tokens, list) or not all(isinstance(token, str) for token in tokens):
            raise InvalidDocument(name or "tokens", "expected a list of strings")
        return list(map(mended, filter(None, tokens)))


def _record(item: object) -> Record:
    if (record := record_of(item)) is not None:
        return record
    value = plain(item)
    if not (value is None or isinstance(value, list)):
        raise InvalidDocument(None, f"expected a mapping, a string or a list of tokens, not {type(item).__name__}")
    return {} if value is None else {"tokens": value}
