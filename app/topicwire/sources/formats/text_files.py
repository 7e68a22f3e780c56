"""A file in a folder or an archive that is one document."""

import re
from collections.abc import Iterator, Mapping
from io import BufferedReader
from pathlib import PurePath

from topicwire.sources.charsets import ENCODING_HINT
from topicwire.sources.errors import BrokenInput
from topicwire.sources.formats.tables import DELIMITERS, header_in
from topicwire.sources.input_record import InputRecord, over_limit

# No ending at all, or a number, is usual in collections of messages.
_TEXT_ENDING = re.compile(r"\.(?:txt|text|md|\d+)|", re.IGNORECASE)
_MARKUP = re.compile(r'(?:\[\s*)?\{\s*"|<\?xml|<rss|<feed')
_TITLED = re.compile(r"(?:#+ )?([^\n]{1,300})\n[ \t]*\n(.+)", re.DOTALL)


def is_text_file(name: str, start: bytes, named: Mapping[str, str]) -> bool:
    """Whether it is named as a text, and does not begin like a file of records."""
    opening = start.decode("utf-8-sig", "replace").lstrip()
    if not _TEXT_ENDING.fullmatch(PurePath(name).suffix) or _MARKUP.match(opening):
        return False
    header = header_in(re.split(r"[\r\n]", opening, maxsplit=1)[0], 1, DELIMITERS, named)
    return not (header and header.known > 1)


def read_text(stream: BufferedReader, id: str, max_bytes: int) -> Iterator[InputRecord]:
    """A first line is the title if an empty line follows it."""
    data = stream.read(max_bytes + 1)
    if len(data) > max_bytes:
        raise BrokenInput(over_limit(max_bytes))
    try:
        content = re.sub(r"\r\n?", "\n", data.decode("utf-8-sig")).strip()
    except UnicodeDecodeError as error:
        raise BrokenInput(f"not UTF-8: {ENCODING_HINT}", data.count(b"\n", 0, error.start) + 1) from None
    title, text = titled.groups() if (titled := _TITLED.fullmatch(content)) else ("", content)
    yield InputRecord(1, {"id": id, "title": title.strip(), "text": text.strip()}, has_own_names=True)
