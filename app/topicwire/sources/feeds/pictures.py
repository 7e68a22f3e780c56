"""The picture of a feed's item, when only its HTML has one."""

import re
from html import unescape

_IMAGE = re.compile(r"<(?:\w+:)?img\s[^<>]{0,3000}>", re.IGNORECASE)
_SOURCE = re.compile(r"""\ssrc\s*=\s*(?:"([^"]+)"|'([^']+)')""", re.IGNORECASE)
# Counting pixels, emoji and buttons say how small they are, or that they are hidden.
_SMALL = re.compile(r"""\b(?:width|height)\s*[=:]\s*["']?\d{1,2}(?![\d%])|display:\s*none|height:\s*1em""", re.I)
_MOST_MARKUP = 20_000


def picture_in(markup: str) -> str:
    """
    >>> picture_in('<img src="count.gif" width="1"><p>Aground.<img alt="" src="ferry.jpg?a&amp;b" width="640">')
    'ferry.jpg?a&b'
    """
    for tag in _IMAGE.findall(markup[:_MOST_MARKUP]):
        if (found := _SOURCE.search(tag)) and not _SMALL.search(_SOURCE.sub("", tag)):
            link = re.sub(r"&#?\w+;", lambda entity: unescape(entity[0]), found[1] or found[2]).strip()
            if not link.startswith("data:"):
                return link
    return ""
