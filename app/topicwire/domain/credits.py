"""A document's author and picture, from the many shapes in which sources give them. Neither ever costs a document."""

import re

LONGEST_AUTHOR = 300
LONGEST_IMAGE = 2048
_MOST_LISTED = 20
# RSS asks for an address, with the name in brackets.
_MAILBOX = re.compile(r"\S+@\S+ \((.+)\)")
_WEB_LINK = re.compile(r"https?://[^\s\x00-\x1f\ud800-\udfff]+", re.IGNORECASE)


def author_in(value: object) -> str | None:
    """
    >>> author_in([{"name": "Ada  Berg"}, "jo@post.example (Jo Lind)", 7]), author_in(7)
    ('Ada Berg, Jo Lind', None)
    """
    names = (" ".join(name[:LONGEST_AUTHOR].split()) for name in _strings(value, "name"))
    bare = (found[1] if (found := _MAILBOX.fullmatch(name)) else name for name in names if name)
    return ", ".join(dict.fromkeys(bare))[:LONGEST_AUTHOR].rstrip() or None


def image_in(value: object) -> str | None:
    """
    >>> image_in(["data:image/gif,", {"url": "https://post.example/a b.jpg"}]), image_in("javascript:alert(1)")
    ('https://post.example/a%20b.jpg', None)
    """
    links = (link.strip().replace(" ", "%20") for link in _strings(value, "url"))
    return next((link for link in links if len(link) <= LONGEST_IMAGE and _WEB_LINK.fullmatch(link)), None)


def _strings(value: object, key: str) -> list[str]:
    listed = value[:_MOST_LISTED] if isinstance(value, list) else [value]
    return [inner for one in listed if isinstance(inner := one.get(key) if isinstance(one, dict) else one, str)]
