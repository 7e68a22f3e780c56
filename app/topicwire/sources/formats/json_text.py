"""JSON as exporters write it, and what to say when it is broken."""

import json
from codecs import BOM_UTF8

from topicwire.sources.errors import STRAY_NUL, InvalidDocument

LENIENT_JSON = json.JSONDecoder(parse_constant=lambda _: None)


def parse_json(data: bytes) -> object:
    """Exporters write more than strict JSON: a byte-order mark, half an emoji, NaN for a missing value."""
    try:
        return LENIENT_JSON.decode(data.removeprefix(BOM_UTF8).decode())
    except (ValueError, RecursionError) as error:
        raise InvalidDocument(None, json_fault(error)) from None


def json_fault(error: ValueError | RecursionError) -> str:
    if isinstance(error, UnicodeDecodeError):
        return f"not UTF-8, at byte {error.start + 1}"
    if isinstance(error, json.JSONDecodeError):
        place = f"line {error.lineno}, character {error.colno}" if error.lineno > 1 else f"character {error.colno}"
        cause = STRAY_NUL if error.doc.startswith("\0", error.pos) else error.msg.removesuffix(" at")
        return f"broken JSON at {place}: {cause}"
    return (
        "a number in the JSON has too many digits" if isinstance(error, ValueError) else "the JSON is nested too deeply"
    )
