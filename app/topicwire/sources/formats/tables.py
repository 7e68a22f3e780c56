"""CSV and TSV, as spreadsheets and people save them."""

import csv
import re
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from io import BufferedReader, TextIOWrapper
from typing import NamedTuple, Self

from topicwire.sources.charsets import ENCODING_HINT
from topicwire.sources.errors import STRAY_NUL, InvalidDocument
from topicwire.sources.fields import Record, folded, usual_part
from topicwire.sources.formats.json_text import parse_json
from topicwire.sources.input_record import InputRecord
from topicwire.text.spreadsheet import as_written

# Of equally good ones the first is taken, and with tabs the commas of a one-column list stay in its headlines.
DELIMITERS = "\t,;|"
# The header is looked for in this many.
HEAD_LINES = 50

# What R, pandas, databases and spreadsheets write for nothing. Taken as a URL, it would make many rows one document.
_MISSING = {"NA", "N/A", "n/a", "#N/A", "NULL", "null", "NaN", "nan", "NaT", "\\N"}
_UNDECODED = re.compile("[\udc80-\udcff]")
_LONGEST_CELL = 64 * 1024 * 1024
# Only `topicwire export` writes this column. Its cells are exact: no padding, and no word that stands for nothing.
EXPORT_COLUMN = "current_topic_id"


class Header(NamedTuple):
    """`known` counts the parts of a document that the columns give."""

    known: int
    line: int
    delimiter: str
    names: list[str]

    @property
    def is_export(self) -> bool:
        return EXPORT_COLUMN in self.names


def header_in(line: str, number: int, delimiters: str, named: Mapping[str, str]) -> Header | None:
    """The best reading of a line as a header, if any has a column for the title or the text."""
    headers = []
    for delimiter in delimiters:
        with suppress(csv.Error):
            names = [name.strip() for name in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
            if known := known_parts(names, named):
                headers.append(Header(known, number, delimiter, names))
    return max(headers, key=lambda header: header.known, default=None)


def known_parts(names: list[str], named: Mapping[str, str]) -> int:
    """How many parts of a document these columns give. Without a title or a text they give none."""
    part_of = {folded(name): part for part, name in named.items()}
    parts = {part_of.get(folded(name)) or usual_part(name) for name in names} - {None}
    return len(parts) if parts & {"title", "text"} else 0


def read_table(stream: BufferedReader, header: Header) -> Iterator[InputRecord]:
    """The rows below the header. Empty ones, and the header again where two files were joined, are passed over."""
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    with TextIOWrapper(stream, "utf-8", "surrogateescape", newline="" if header.is_export else None) as text:
        lines = _Lines(text)
        for _ in range(header.line):
            next(lines)
        for number, cells in _rows(lines, header):
            if isinstance(cells, InvalidDocument):
                yield InputRecord(number, cells)
            elif any(cells) and [cells[0].lstrip("\ufeff"), *cells[1:]] != header.names:
                yield InputRecord(number, record_of_row(cells, header.names))


class _Lines:
    """Counts lines, and can go back to the second line of the row being read."""

    def __init__(self, lines: Iterator[str]) -> None:
        self._lines = lines
        self._again: deque[str] = deque()
        self.row: list[str] = []
        self.count = 0

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> str:
        self.row.append(self._again.popleft() if self._again else next(self._lines))
        self.count += 1
        return self.row[-1]

    def keep_only_first(self) -> None:
        self._again.extendleft(reversed(self.row[1:]))
        self.count -= len(self.row) - 1


def _rows(lines: _Lines, header: Header) -> Iterator[tuple[int, list[str] | InvalidDocument]]:
    rows = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=not header.is_export, strict=True)
    while True:
        lines.row, number = [], lines.count + 1
        try:
            cells = next(rows)
        except StopIteration:
            return
        except csv.Error as error:
            cells = lines.row[0].rstrip("\r\n").split(header.delimiter)
            # Many programs write TSV with no quoting, so a headline may simply begin with a quotation.
            if header.delimiter != "\t" or len(cells) != len(header.names):
                cause = f"a quotation mark is out of place, up to line {lines.count}: {error}"
                yield number, InvalidDocument(None, STRAY_NUL if "\0" in "".join(lines.row) else cause)
                continue
            lines.keep_only_first()
        yield number, cells if header.is_export else [cell.strip() for cell in cells]


def record_of_row(cells: list[str], names: list[str]) -> Record | InvalidDocument:
    if any(not cell.isascii() and _UNDECODED.search(cell) for cell in cells):
        return InvalidDocument(None, f"not UTF-8: {ENCODING_HINT}")
    if any(cells[len(names) :]) or any(names[len(cells) :]):
        counts = f"{len(cells)} cells under {len(names)} columns"
        cause = "a cell is missing, or one with a separator or line break lacks quotes"
        return InvalidDocument(None, STRAY_NUL if "\0" in "".join(cells) else f"{counts}: {cause}")
    record: Record = {}
    is_export = EXPORT_COLUMN in names
    for name, cell in zip(names, cells, strict=False):
        if not record.get(name):
            record[name] = cell_value(name, as_written(cell) if is_export else cell, is_export)
    return record


def cell_value(name: str, cell: str, is_export: bool) -> object:
    if (is_export or cell.startswith(("{", "["))) and usual_part(name) == "metadata":
        with suppress(InvalidDocument):
            return parse_json(cell.encode())
    return None if cell in _MISSING and not is_export else cell
