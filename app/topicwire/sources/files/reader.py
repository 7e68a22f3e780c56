"""Files of any format -> documents."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from io import BufferedReader
from pathlib import Path
from typing import NamedTuple, cast
from zoneinfo import ZoneInfo

from topicwire.domain.document import Document
from topicwire.sources.errors import InvalidDocument, UnreadableFile
from topicwire.sources.feeds.items import with_readable_date
from topicwire.sources.fields import Parts, Record, find_parts, value_at
from topicwire.sources.files.containers import Opener
from topicwire.sources.formats.choice import ReadOptions
from topicwire.sources.input_record import InputRecord, over_limit
from topicwire.sources.ordering import time_order
from topicwire.sources.oversights import fields_taken, oversights
from topicwire.sources.records import MAX_DOCUMENT_BYTES, MAX_METADATA_DEPTH, day_order, parse_document


@dataclass(frozen=True, slots=True)
class Rejection:
    """A record that gave no document, or the place where a file breaks off."""

    file: str
    line: int
    cause: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.cause}"


class _Entry(NamedTuple):
    """A record, and the parts that were found in it. They are looked for once, since that takes time."""

    given: InputRecord
    parts: Parts

    @property
    def has_users_names(self) -> bool:
        """Whether its fields have names that the file's maker chose."""
        return isinstance(self.given.record, dict) and not self.given.has_own_names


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
    # Hears which fields of each file were read.
    on_note: Callable[[str], None] | None = None

    def read_files(self, paths: Iterable[Path]) -> list[Document]:
        """The documents of all the files, folders and archives, in time order."""
        # Each file is ordered alone first, since only some of them may be newest-first.
        files = [_in_time_order(file) for path in paths for file in self._read_path(path)]
        joined = [document for file in files for document in file]
        return joined if len(files) == 1 else [joined[at] for at in time_order(joined, may_be_newest_first=False)]

    def read_stream(self, stream: BufferedReader, name: str) -> Iterator[Document]:
        """The documents of an open file or pipe, each as soon as it is complete. The first record stands for all."""
        is_described = False
        for file in self._opener().stream(stream, name):
            for entry in map(self._with_parts, file.records):
                if not is_described and entry.has_users_names:
                    self._describe(name, [entry])
                    is_described = True
                yield from self._documents([entry], file.name, self.options.day_first)

    def _read_path(self, path: Path) -> Iterator[list[Document]]:
        try:
            files = [(file, list(map(self._with_parts, file.records))) for file in self._opener().path(path)]
        except OSError as error:
            raise UnreadableFile(f"{error.filename or path}: {error.strerror}") from error
        if not any(entries for _, entries in files):
            self._warn(f"{path}: it holds no records")
        if users := [entry for _, entries in files for entry in entries if entry.has_users_names]:
            records = _records_of(users)
            for name in self.options.fields.values():
                if all(name not in record and value_at(record, name) is None for record in records):
                    first = list(records[0])[:30]
                    raise UnreadableFile(f"{path}: no record has a field {name!r}. The first has {first}")
            self._describe(str(path), users)
        if self.on_note and (texts := sum(file.is_text for file, _ in files)):
            self.on_note(f"{path}: text files, each read as one undated document: {texts:,}")
        for file, entries in files:
            given = self.options.day_first
            day_first = day_order(entry.parts for entry in entries) if given is None else given
            yield list(self._documents(entries, file.name, day_first))

    def _with_parts(self, given: InputRecord) -> _Entry:
        named = {} if given.has_own_names else self.options.fields
        return _Entry(given, find_parts(given.record, named) if isinstance(given.record, dict) else {})

    def _opener(self) -> Opener:
        return Opener(self.options, self.max_document_bytes, lambda name, why: self._warn(f"{name}: skipped: {why}"))

    def _warn(self, warning: str) -> None:
        if self.on_warning:
            self.on_warning(warning)

    def _describe(self, name: str, entries: list[_Entry]) -> None:
        if self.on_note:
            self.on_note(f"{name}: {fields_taken(entry.parts for entry in entries)}")
        if self.on_warning:
            for advice in oversights(_records_of(entries), self.options.fields):
                self.on_warning(f"{name}: {advice}")

    def _documents(self, entries: Iterable[_Entry], name: str, day_first: bool | None) -> Iterator[Document]:
        for (line, record, number, has_own_names), parts in entries:
            item = f"item {number}: " if number else ""
            if has_own_names:
                record, cause = with_readable_date(record, self.zone, day_first)
                if cause:
                    self._warn(f"{name}:{line}: {item}kept without its date: {cause}")
            try:
                yield self._document(record, None if has_own_names else parts, day_first)
            except InvalidDocument as error:
                self.on_rejection(Rejection(name, line, f"{item}{error}"))

    def _document(self, record: object, parts: Parts | None, day_first: bool | None) -> Document:
        document = parse_document(
            record, self.zone, max_depth=self.max_metadata_depth, day_first=day_first, parts=parts
        )
        if len(document.title) + len(document.text) > self.max_document_bytes:
            raise InvalidDocument(None, over_limit(self.max_document_bytes))
        if self.on_record:
            self.on_record(cast(Record, record), document)
        return document


def _records_of(entries: list[_Entry]) -> list[Record]:
    return cast(list[Record], [entry.given.record for entry in entries])


def _in_time_order(documents: list[Document]) -> list[Document]:
    return [documents[index] for index in time_order(documents)]
