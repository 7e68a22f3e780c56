"""JSON -> documents. Files and requests both come through here, so they accept and refuse the same things."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

import orjson
from pydantic import ValidationError

from topicwire.domain.document import Document, mended
from topicwire.sources.dates.parsing import ROUNDED_NUMBER, is_day_first, parse_date, with_time, with_zone
from topicwire.sources.errors import InvalidDocument
from topicwire.sources.fields import Parts, find_parts, is_blank, value_at

MAX_DOCUMENT_BYTES = 2 * 1024 * 1024
MAX_METADATA_DEPTH = 32

_ABSENT = ("", None)
_NO_PARTS: Parts = {part: (part, None) for part in Document.model_fields}
_LARGEST_EXACT_FLOAT = 2**53
_NEWSAPI_CUT = re.compile(r" \[\+\d+ chars\]$")
_SOURCE_NAMES = ("name", "title", "domain", "url", "uri", "id")
_JSON_TYPES = {
    type(None): "null",
    bool: "a boolean",
    int: "a number",
    float: "a number",
    str: "a string",
    list: "an array",
    dict: "an object",
}


def parse_document(
    record: object,
    zone: ZoneInfo,
    *,
    max_depth: int = MAX_METADATA_DEPTH,
    fields: Mapping[str, str] | None = None,
    day_first: bool | None = None,
    parts: Parts | None = None,
) -> Document:
    """The document in a JSON object. Null and blank count as absent, and a date without a zone is in `zone`.

    `fields` names, for parts such as `title`, a field to read instead of the usual ones. A caller that has
    the record's `parts` already can give those.
    """
    if isinstance(record, InvalidDocument):  # what a reader gives for a record that it could not read
        raise record
    if not isinstance(record, dict):
        raise _wrong_type(None, "a JSON object", record)
    if record.get("erased") is True and "id_digest" in record:
        raise InvalidDocument("erased", "this line of an export tells of an erased document: there is nothing to post")
    found = _NO_PARTS | (find_parts(record, fields or {}) if parts is None else parts)
    try:
        return Document.model_validate(
            {
                "id": _id(*found["id"]),
                "title": _string(*found["title"]),
                "text": _text(*found["text"]),
                "published_at": date_in(found, zone, day_first),
                "source": _source(*found["source"]).strip() or None,
                "url": _string(*found["url"]).strip() or None,
                "language": _string(*found["language"]).strip() or None,
                "metadata": _metadata(found["metadata"][1], max_depth),
            }
            | {part: value for part in ("author", "image") if (value := found[part][1]) is not None}
            | ({"embedding": _embedding(record["embedding"])} if "embedding" in record else {})
        )
    except ValidationError as error:
        first = error.errors()[0]
        field = found[str(first["loc"][0])][0] if first["loc"] else "title"
        raise InvalidDocument(field, first["msg"].removeprefix("Value error, ")) from None


def _id(field: str, value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        # Mending an id could turn two documents into one.
        if not value.isascii() and mended(value) != value:
            raise InvalidDocument(field, "holds half a character (a lone surrogate)")
        if ROUNDED_NUMBER.fullmatch(value):
            raise InvalidDocument(field, f"a spreadsheet has rounded this to {value}: format the column as text")
        return value
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise _wrong_type(field, "a string or a whole number", value)
    if isinstance(value, float) and not (value.is_integer() and abs(value) < _LARGEST_EXACT_FLOAT):
        raise InvalidDocument(field, "this number cannot be kept exactly: write it as a string")
    return str(int(value))


def _string(field: str, value: object) -> str:
    if value is None:
        return ""
    if not isinstance(value, str):
        raise _wrong_type(field, "a string", value)
    return value


def _text(field: str, value: object) -> str:
    text = _string(field, value)
    return _NEWSAPI_CUT.sub("", text) if field != "text" and text.endswith(" chars]") else text


def _source(field: str, value: object) -> str:
    if isinstance(value, dict):
        value = next(filter(None, (value_at(value, name) for name in _SOURCE_NAMES)), None)
        return str(value) if isinstance(value, int) else _string(field, value)
    return _string(field, value)


def _embedding(value: object) -> Any:
    """A table's cell holds the list as text. `Document` refuses whatever is no list of numbers.

    >>> _embedding("[0.5, -1e-3]"), _embedding("[ 0.5 -1.\\n 2.]"), _embedding(" "), _embedding("[0.5 ... 2]")
    ([0.5, -0.001], [0.5, -1.0, 2.0], None, '[0.5 ... 2]')
    """
    if is_blank(value):
        return None
    if isinstance(value, str) and value.startswith("["):
        with suppress(ValueError):
            return [float(number) for number in value.strip("[] ").replace(",", " ").split()]
    return value


def day_order(records: Iterable[Parts]) -> bool | None:
    """Whether the dates of a file or a feed have the day first, if they show it."""
    return is_day_first([parts.get("published_at", _ABSENT)[1] for parts in records])


def date_in(parts: Mapping[str, tuple[str, object]], zone: ZoneInfo, day_first: bool | None) -> datetime | None:
    """The date among the parts that `find_parts` gives."""
    field, value = parts.get("published_at", _ABSENT)
    if "time" in parts:
        value = with_time(value, parts["time"][1])
    if "zone" in parts:
        value = with_zone(value, parts["zone"][1])
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, (str, int, float)):
        raise _wrong_type(field, "a date", value)
    try:
        return parse_date(value, zone, day_first)
    except ValueError as error:
        raise InvalidDocument(field, str(error)) from None


def _metadata(value: object, max_depth: int) -> object:
    if value is None:
        return None
    try:
        whole = _mended_tree(value, max_depth)
        orjson.dumps(whole)
    except RecursionError:
        raise InvalidDocument("metadata", f"is nested more than {max_depth} deep") from None
    except orjson.JSONEncodeError as error:
        raise InvalidDocument("metadata", f"cannot be stored: {error}") from None
    return whole


def _mended_tree(value: object, levels_left: int) -> object:
    if not isinstance(value, dict | list):
        return mended(value) if isinstance(value, str) else value
    if levels_left == 0:
        raise RecursionError
    if isinstance(value, list):
        return [_mended_tree(item, levels_left - 1) for item in value]
    return {mended(key): _mended_tree(item, levels_left - 1) for key, item in value.items()}


def _wrong_type(field: str | None, expected: str, value: object) -> InvalidDocument:
    return InvalidDocument(field, f"expected {expected}, not {_JSON_TYPES.get(type(value), type(value).__name__)}")
