"""JSON Lines, JSON arrays, and the objects that APIs wrap round a list of articles."""

import re
from collections.abc import Iterator
from io import BufferedReader

from topicwire.sources.charsets import ENCODING_HINT
from topicwire.sources.errors import STRAY_NUL, BrokenInput, InvalidDocument
from topicwire.sources.feeds.items import NO_ORIGIN, Origin, json_feed_records
from topicwire.sources.files.size_limit import ADDED_BYTES, is_within_limit
from topicwire.sources.files.unpacking import as_file
from topicwire.sources.formats.json_shapes import is_json_feed, records_in, without_envelope
from topicwire.sources.formats.json_text import LENIENT_JSON, json_fault, parse_json
from topicwire.sources.input_record import InputRecord, over_limit

PADDING = b"\xef\xbb\xbf \t\r\n"  # white space and the byte-order mark

_BETWEEN_VALUES = re.compile(r"[\s,\[\]\ufeff]*")


def read_json_lines(stream: BufferedReader, max_bytes: int) -> Iterator[InputRecord]:
    """Each line as soon as it is complete. A bad one does not affect the next."""
    for number, line in enumerate(_lines(stream, max_bytes + ADDED_BYTES), start=1):
        try:
            if not is_within_limit(line, max_bytes):
                raise InvalidDocument(None, over_limit(max_bytes))
            if line.lstrip(PADDING):
                yield from _unwrapped(InputRecord(number, _object_in(line)), NO_ORIGIN)
        except InvalidDocument as error:
            yield InputRecord(number, error)


def read_json(data: bytes, origin: Origin = NO_ORIGIN) -> Iterator[InputRecord]:
    """The values of an array, or values one after another as `jq` prints them, as far as they are whole."""
    text = _decoded(data)
    line, depth, item, start, end = 1, 0, 0, 0, 0
    while gap := _BETWEEN_VALUES.match(text, end):
        depth += gap[0].count("[") - gap[0].count("]")
        line, start = line + text.count("\n", start, gap.end()), gap.end()
        if start == len(text):
            break
        if not depth and text[start] != "{":
            end = text.find("\n", start) + 1 or len(text)
            yield InputRecord(line, InvalidDocument(None, f"not JSON: {text[start:end].strip()!r:.80}"))
            continue
        try:
            value, end = LENIENT_JSON.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            yield from _after_fault(json_fault(error), line, text[start:])
            return
        item += 1
        yield from _unwrapped(InputRecord(line, value, item if depth else None), origin)
    if depth > 0:
        raise BrokenInput("the JSON array is cut short", line)


def _after_fault(fault: str, line: int, text: str) -> Iterator[InputRecord]:
    """JSON Lines that begin with a line cut short look like one value over many lines. They can be read on."""
    rest = text.partition("\n")[2].encode()
    if not rest.startswith(b'{"'):
        raise BrokenInput(f"{fault}; the rest was not read", line)
    yield InputRecord(line, InvalidDocument(None, fault))
    for entry in read_json_lines(as_file([rest]), len(rest)):
        yield entry._replace(line=line + entry.line)


def _lines(stream: BufferedReader, max_bytes: int) -> Iterator[bytes]:
    """Lines, of which one that is too long is cut off rather than held in memory."""
    room = max_bytes + len(b"\r\n")
    while line := stream.readline(room):
        yield line.removesuffix(b"\n").removesuffix(b"\r")
        while len(line) == room and not line.endswith(b"\n"):
            line = stream.readline(room)


def _object_in(line: bytes) -> object:
    if not line.lstrip(PADDING).startswith(b"{"):
        cause = STRAY_NUL if b"\0" in line else "not a JSON object, which every line of JSON Lines must be"
        raise InvalidDocument(None, cause)
    try:
        return parse_json(line)
    except InvalidDocument:
        _decoded(line, InvalidDocument(None, f"not UTF-8: {ENCODING_HINT}"))
        raise


def _decoded(data: bytes, fault: Exception | None = None) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        raise fault or BrokenInput(f"not UTF-8: {ENCODING_HINT}", data.count(b"\n", 0, error.start) + 1) from None


def _unwrapped(entry: InputRecord, origin: Origin) -> list[InputRecord]:
    outer = entry.record
    if not isinstance(outer, dict):
        return [entry]
    if outer.get("status") == "error" and "message" in outer:
        return [entry._replace(record=InvalidDocument(None, f"an API's error answer: {outer['message']!s:.200}"))]
    if (items := records_in(outer)) is None:
        record = without_envelope(outer)
        return [entry if record is outer else entry._replace(record=record)]
    is_feed = is_json_feed(outer)
    records = json_feed_records(outer, items, origin) if is_feed else map(without_envelope, items)
    return [
        InputRecord(entry.line, record, item, is_feed)
        for item, record in enumerate(records, start=1)
        if not _is_stub(record)
    ]


def _is_stub(record: object) -> bool:
    """NewsAPI leaves one, dated 1970, in the place of each article that was withdrawn."""
    return isinstance(record, dict) and (record.get("title"), record.get("url")) == ("[Removed]", "https://removed.com")
