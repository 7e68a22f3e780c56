"""Bytes -> text. The name of an encoding means what it means to a browser, which is what publishers test with."""

import codecs
import re
from collections.abc import Iterable, Iterator

import webencodings

from topicwire.sources.errors import BrokenInput

UTF_16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
ENCODING_HINT = "name the encoding, as in --encoding windows-1252"

# A declaration that can be read as ASCII is not in UTF-16, whatever it says.
_DECLARED = re.compile(rb"""\s*<\?xml[^>]{0,100}?encoding\s*=\s*["'](?!(?i:utf-16))([\w.:-]+)""")
# Browsers refuse the first two, and Python's own UTF-16 heeds a byte-order mark.
_LEFT_TO_PYTHON = {"replacement", "x-user-defined", "utf-16le", "utf-16be"}
# Browsers decode the first as its superset. The others are Python's further spellings of Latin-1 and ASCII.
_SUPERSETS = {"gbk": "gb18030", "iso8859-1": "cp1252", "ascii": "cp1252"}


def codec_name(label: str) -> str:
    """Python's codec for the name of an encoding. Raises `LookupError`.

    >>> [codec_name(label) for label in ("GB2312", "Shift_JIS", "windows-874", "latin-1", "cp850")]
    ['gb18030', 'cp932', 'cp874', 'cp1252', 'cp850']
    """
    known = webencodings.lookup(label)
    name = (known.codec_info if known and known.name not in _LEFT_TO_PYTHON else codecs.lookup(label)).name
    "".encode(name)  # Python also has codecs that are not for text, such as base64.
    return _SUPERSETS.get(name, name)


def in_utf_8(chunks: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    codec = codec_name(encoding)
    # Five bytes mean nothing in Windows-1252. Latin-1, which it stands in for, takes every byte.
    errors = "replace" if codec == "cp1252" and "1252" not in encoding else "strict"
    try:
        yield from codecs.iterencode(codecs.iterdecode(chunks, codec, errors), "utf-8")
    except UnicodeError as error:
        raise BrokenInput(f"not {encoding}: {error}") from None


def xml_text(data: bytes, encoding: str | None = None, charset: str | None = None, errors: str = "strict") -> str:
    """`encoding` overrides what the file declares; `charset` counts only if it declares nothing."""
    label = encoding or stated_encoding(data) or charset or "utf-8"
    try:
        return data.decode(codec_name(label), errors)
    except UnicodeDecodeError as error:
        raise BrokenInput(f"not {label.upper()}: {ENCODING_HINT}", data.count(b"\n", 0, error.start) + 1) from None
    except (LookupError, ValueError):
        raise BrokenInput(f"the encoding {label!r} is unknown") from None


def stated_encoding(data: bytes) -> str | None:
    if data.startswith(UTF_16_MARKS):
        return "utf-16"
    if data.startswith(codecs.BOM_UTF8):
        return "utf-8"
    return declared[1].decode() if (declared := _DECLARED.match(data)) else None
