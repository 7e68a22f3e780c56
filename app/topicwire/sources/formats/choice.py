"""Tells a file's format from its first lines, since pipes and downloads have no telling names."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from io import BufferedReader
from itertools import chain
from typing import Literal

from topicwire.sources.errors import BrokenInput
from topicwire.sources.files.unpacking import CHUNK_BYTES, as_file, chunks_of
from topicwire.sources.formats.json_files import PADDING, read_json, read_json_lines
from topicwire.sources.formats.tables import DELIMITERS, HEAD_LINES, Header, header_in, read_table
from topicwire.sources.input_record import InputRecord

Format = Literal["auto", "jsonl", "json", "csv", "tsv", "xml"]

_CARRIAGE_RETURN = re.compile(rb"\r\n?")
_XML = re.compile(rb"<[?!a-zA-Z]")
_JSON_OVER_LINES = re.compile(rb"\[\s*(?:[{\]]|$)|\{(?:.*[\[{,])?$")


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """What a file may not show by itself. `fields` names the field for a part of a document, such as `title`."""

    format: Format = "auto"
    encoding: str | None = None
    day_first: bool | None = None
    fields: Mapping[str, str] = field(default_factory=dict)


def read_entries(
    content: BufferedReader, options: ReadOptions, max_bytes: int, is_recoded: bool = False
) -> Iterator[InputRecord]:
    """The records of a text. JSON Lines and tables are read as they come, the others whole.

    If it `is_recoded` to UTF-8, the encoding that it declares no longer holds.
    """
    head: list[bytes] = []
    kind = _kind(_lines(content, head, max_bytes), options, max_bytes)
    chunks: Iterable[bytes] = chain(head, chunks_of(content))
    if kind in ("jsonl", "json") and head and b"\r" in head[0].removesuffix(b"\n").removesuffix(b"\r"):
        chunks = (_CARRIAGE_RETURN.sub(b"\n", chunk) for chunk in chunks)
    stream = as_file(chunks)
    if isinstance(kind, Header):
        yield from read_table(stream, kind)
    elif kind == "jsonl":
        yield from read_json_lines(stream, max_bytes)
    elif kind == "json":
        yield from read_json(stream.read())
    else:
        from topicwire.sources.feeds.xml_feeds import read_xml_feed  # slow to load

        yield from read_xml_feed(stream.read(), encoding="utf-8" if is_recoded else None)


def _lines(stream: BufferedReader, head: list[bytes], max_bytes: int) -> Iterator[bytes]:
    """The first lines, whose bytes are kept in `head`. Old Macs end a line with a carriage return alone."""
    while len(head) < HEAD_LINES and (line := stream.readline(max_bytes + CHUNK_BYTES)):
        head.append(line)
        yield from line.splitlines()[:HEAD_LINES]


def _kind(lines: Iterable[bytes], options: ReadOptions, max_bytes: int) -> Format | Header:
    if options.format in ("jsonl", "json", "xml"):
        return options.format
    delimiters = {"csv": DELIMITERS[1:], "tsv": "\t"}.get(options.format, DELIMITERS)
    first, doubtful = b"", None
    for number, line in enumerate(lines, start=1):
        first = first or line.strip(PADDING)
        if options.format == "auto" and not doubtful and (kind := _markup_in(line.strip(PADDING + b"\0"), max_bytes)):
            return kind
        header = header_in(line.decode("utf-8-sig", "replace"), number, delimiters, options.fields)
        if header and header.known > 1:
            return header
        # A single known name may be a title above the header, such as "Summary".
        doubtful = doubtful or header
    if first and not doubtful:
        raise BrokenInput(
            "neither JSON, a feed, nor a table with a title or text column (see --title-field and --text-field). "
            f"If it is one article, give its folder. It begins {first[:80].decode(errors='replace')!r}"
        )
    return doubtful or "jsonl"


def _markup_in(line: bytes, max_bytes: int) -> Format | None:
    if _XML.match(line):
        return "xml"
    if _JSON_OVER_LINES.match(line):
        return "json"
    # An API's whole answer comes on one line, which may be longer than any document.
    return ("json" if len(line) > max_bytes else "jsonl") if line.startswith(b"{") else None
