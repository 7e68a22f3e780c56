"""A list of subscriptions -> its feeds.

It is not read as XML or HTML. Exports leave quotes, links and scripts unescaped in a description, which would cost
those parsers feeds, or put them in the wrong folder. Only the `outline` tags are looked for.
"""

import re
from html import unescape

from topicwire.domain.feed import LONGEST_NAME, Subscription, tidy_folder
from topicwire.sources.charsets import xml_text
from topicwire.sources.errors import BrokenInput
from topicwire.sources.feeds.parsing import MAX_FEED_BYTES, unpacked_content

_COMMENT = re.compile(r"(?<=>)\s*+<!--.*?(?:-->|\Z)", re.DOTALL)
_TAG = re.compile(r"<(/?outline|/body|/opml)\b", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""\b(xmlUrl|text|title)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s>]++))""", re.IGNORECASE)
# Whole ones only, or the "&para" of a query would become "¶".
_ENTITY = re.compile(r"&#?\w{1,32};")
# Some readers export feed://host, which means http, or feed:https://host.
_FEED_SCHEME = re.compile(r"^feed:(?=(//)?)", re.IGNORECASE)
_DEEPEST_FOLDER = 10


def parse_opml(data: bytes) -> list[Subscription]:
    """Each feed once, with the first folder that it is in. Raises `BrokenInput`.

    >>> parse_opml(b'<opml><outline text="News"><outline xmlUrl="https://a.example/rss"/></outline></opml>')
    [Subscription(url='https://a.example/rss', folder='News', title=None)]
    """
    text = _COMMENT.sub("", xml_text(unpacked_content(data, MAX_FEED_BYTES), errors="replace"))
    head, *pieces = _TAG.split(text)
    if "<opml" not in head.lower():
        raise BrokenInput("this is not OPML")
    feeds: dict[str, Subscription] = {}
    around: list[str] = []
    for tag, rest in zip(pieces[::2], pieces[1::2], strict=True):
        if tag.startswith("/"):
            del around[-1:]
            continue
        fields = _attributes(rest)
        name = fields.get("text") or fields.get("title") or ""
        url = _FEED_SCHEME.sub(lambda found: "http:" * bool(found[1]), fields.get("xmlurl", ""))
        if url and not (url in feeds and feeds[url].folder):
            folder = tidy_folder("/".join(around[:_DEEPEST_FOLDER])[:LONGEST_NAME])
            feeds[url] = Subscription(url, folder, name[:LONGEST_NAME] or None)
        if not rest.rstrip().endswith("/>"):
            around.append("" if url else name[:LONGEST_NAME])
    if feeds and "</opml" not in text.lower():
        raise BrokenInput("the OPML is cut short")
    return list(feeds.values())


def _attributes(tag: str) -> dict[str, str]:
    """By their names in small letters. The first of a name counts."""
    fields: dict[str, str] = {}
    for name, *spellings in _ATTRIBUTE.findall(tag):
        fields.setdefault(name.lower(), _ENTITY.sub(lambda entity: unescape(entity[0]), "".join(spellings)).strip())
    return fields
