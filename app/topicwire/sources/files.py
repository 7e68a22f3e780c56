"""Files of any format -> documents."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from io import BufferedReader
from pathlib import Path
from typing import cast
from zoneinfo import ZoneInfo

from topicwire.domain.document import Document
from topicwire.sources.dates import is_day_first
from topicwire.sources.errors import BrokenInput, InvalidDocument, UnreadableFile
from topicwire.sources.fields import Record, find_parts, value_at
from topicwire.sources.formats import ReadOptions, read_entries
from topicwire.sources.input_record import InputRecord, over_limit
from topicwire.sources.ordering import time_order
from topicwire.sources.oversights import oversights
from topicwire.sources.records import MAX_DOCUMENT_BYTES, MAX_METADATA_DEPTH, parse_document


@dataclass(frozen=True, slots=True)
class Rejection:
    """A record that gave no document, or the place where a file breaks off."""

    file: str
    line: int
    cause: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.cause}"


@dataclass(frozen=True, slots=True)
class DocumentReader:
    """Reads the good records, and tells `on_rejection` of each bad one. Dates that name no zone are in `zone`."""

    zone: ZoneInfo
    on_rejection: Callable[[Rejection], None]
    max_document_bytes: int = MAX_DOCUMENT_BYTES
    max_metadata_depth: int = MAX_METADATA_DEPTH
    # Sees the fields that a document ignores, and may reject the record.
    on_record: Callable[[Record, Document], None] | None = None
    options: ReadOptions = field(default_factory=ReadOptions)
    on_warning: Callable[[str], None] | None = None

    def read_files(self, paths: Iterable[Path]) -> list[Document]:
        """The documents of all the files, in time order."""
        # Each file is ordered alone first, since only some of them may be newest-first.
        joined = [document for path in paths for document in _in_time_order(self._read_file(path))]
        return [joined[index] for index in time_order(joined, may_be_newest_first=False)]

    def read_stream(self, stream: BufferedReader, name: str) -> Iterator[Document]:
        """The documents of an open file or pipe, each as soon as it is complete."""
        return self._documents(self._entries(stream), name, self.options.day_first)

    def _read_file(self, path: Path) -> list[Document]:
        try:
            with path.open("rb") as stream:
                entries = list(self._entries(stream))
        except OSError as error:
            raise UnreadableFile(f"{path}: {error.strerror}") from error
        if not entries and self.on_warning:
            self.on_warning(f"{path}: it holds no records")
        records = [entry.record for entry in entries if isinstance(entry.record, dict) and not entry.from_feed]
        for name in self.options.fields.values():
            if records and all(name not in record and value_at(record, name) is None for record in records):
                raise UnreadableFile(f"{path}: no record has a field {name!r}. The first has {list(records[0])[:30]}")
        return list(self._documents(entries, str(path), self._day_first(records)))

    def _entries(self, stream: BufferedReader) -> Iterator[InputRecord]:
        line = 0
        try:
            for entry in read_entries(stream, self.options, self.max_document_bytes):
                line = entry.line
                yield entry
        except BrokenInput as error:
            yield InputRecord(error.line or line + 1, InvalidDocument(None, error.cause))

    def _day_first(self, records: list[Record]) -> bool | None:
        if self.options.day_first is not None:
            return self.options.day_first
        dates = (find_parts(record, self.options.fields).get("published_at") for record in records)
        return is_day_first(written for _, written in filter(None, dates))

    def _documents(self, entries: Iterable[InputRecord], name: str, day_first: bool | None) -> Iterator[Document]:
        warn = self.on_warning
        for entry in entries:
            if warn and isinstance(entry.record, dict):
                for advice in oversights(entry.record, self.options.fields):
                    warn(f"{name}: {advice}")
                warn = None
            try:
                yield self._document(entry, day_first)
            except InvalidDocument as error:
                self.on_rejection(
                    Rejection(name, entry.line, f"item {entry.item}: {error}" if entry.item else str(error))
                )

    def _document(self, entry: InputRecord, day_first: bool | None) -> Document:
        if isinstance(entry.record, InvalidDocument):
            raise entry.record
        fields = None if entry.from_feed else self.options.fields
        document = parse_document(
            entry.record, self.zone, max_depth=self.max_metadata_depth, fields=fields, day_first=day_first
        )
        if len(document.title) + len(document.text) > self.max_document_bytes:
            raise InvalidDocument(None, over_limit(self.max_document_bytes))
        if self.on_record:
            self.on_record(cast(Record, entry.record), document)
        return document


def _in_time_order(documents: list[Document]) -> list[Document]:
    return [documents[index] for index in time_order(documents)]
