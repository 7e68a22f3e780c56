"""RSS 0.9 to 2.0 and Atom. Dates are handed on as written, so that they are read by the same rules as all others.

feedparser is not used, since an item's id must never change and a publisher must not be able to stall a worker. Version
6.0.14 rewrites some guids and links, loses a whole feed to one `&#xD800;`, and takes quadratic time on a long author:
24 seconds of CPU for 40,000 letters.

A feed's stated language is not read, since it is often a publishing tool's default.
"""

import re
from base64 import b64decode
from collections import Counter
from collections.abc import Iterator

from topicwire.domain.credits import LONGEST_AUTHOR
from topicwire.sources.charsets import xml_text
from topicwire.sources.errors import BrokenInput, InvalidDocument
from topicwire.sources.feeds.items import NO_ORIGIN, Origin, absolute, with_best_text, with_lasting_ids
from topicwire.sources.feeds.pictures import picture_in
from topicwire.sources.feeds.xml_repair import FAULT
from topicwire.sources.feeds.xml_trees import Element, inner_markup, local_name, parse_xml
from topicwire.sources.fields import Record
from topicwire.sources.input_record import InputRecord
from topicwire.text.markup import plain_text

_RDF_ABOUT = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}about"
_PREFIXES = {
    "http://www.w3.org/2005/Atom": "atom:",
    "http://purl.org/rss/1.0/modules/content/": "content:",
    "http://purl.org/dc/elements/1.1/": "dc:",
    "http://purl.org/dc/terms/": "dc:",
    "http://search.yahoo.com/mrss/": "media:",
}
_DATES = (
    "pubdate",
    "published",
    "issued",
    "dc:date",
    "dc:issued",
    "atom:published",
    "updated",
    "modified",
    "atom:updated",
)
# Atom writes content in base64 unless its type is text or XML.
_BINARY_TYPE = re.compile(r"(?!text/|.*xml).+/", re.IGNORECASE)
_PICTURE_FILE = re.compile(r"\.(?:jpe?g|png|webp|gif|avif)\b", re.IGNORECASE)
# A picture that so many different items have is the outlet's logo.
_USES_OF_A_LOGO = 3
_WEB_PAGE = re.compile(rb"<!doctype html|<html", re.IGNORECASE)


def read_xml_feed(
    data: bytes,
    origin: Origin = NO_ORIGIN,
    encoding: str | None = None,
    charset: str | None = None,
    errors: str = "strict",
) -> list[InputRecord]:
    if _WEB_PAGE.match(data.lstrip()):
        raise BrokenInput("this is a web page, not a feed")
    root = parse_xml(xml_text(data, encoding, charset, errors))
    if local_name(root) not in ("rss", "rdf", "feed"):
        raise BrokenInput(f"this XML is not RSS or Atom: it begins with <{local_name(root)}>")
    channel = next((child for child in root if local_name(child) == "channel"), root)
    feed = _Fields(channel)
    own_url, home = feed.link("self", origin.base), feed.link("alternate", origin.base)
    children = (child for parent in dict.fromkeys([channel, root]) for child in parent)
    items = [_Fields(child) for child in children if local_name(child) in ("item", "entry")]
    title = feed.text("title")
    records = [_record(item, origin.base or own_url or home, title) for item in items]
    uses = Counter(image for image, _ in {(record["image"], record["title"]) for record in records})
    authors = _authors(feed, "author")  # In Atom, an entry without an author has the feed's.
    for record in records:
        record["author"] = record["author"] or authors
        record["image"] = record["image"] if uses[record["image"]] < _USES_OF_A_LOGO else ""
    scope = origin.scope or own_url or feed.text("id") or f"{home} {title}"
    return list(map(_input_record, items, with_lasting_ids(records, scope, home)))


class _Fields:
    """An element's children by name. Those of another vocabulary have a prefix, so `media:title` is no `title`."""

    def __init__(self, element: Element) -> None:
        self.element = element
        self._children: dict[str, list[Element]] = {}
        own = _namespace(element)
        for child in element:
            prefix = "" if _namespace(child) == own else _PREFIXES.get(_namespace(child), "other:")
            self._children.setdefault(prefix + local_name(child), []).append(child)

    def all(self, *names: str) -> list[Element]:
        return [child for name in names for child in self._children.get(name, ())]

    def text(self, *names: str) -> str:
        return next(filter(None, map(inner_markup, self.all(*names))), "")

    def link(self, relation: str, base: str) -> str:
        for link in self.all("link", "atom:link"):
            if link.get("rel", "alternate") == relation and (target := (link.get("href") or link.text or "").strip()):
                return absolute(target, absolute(link.base or "", base) or base)
        return ""


def _record(item: _Fields, base: str, feed_title: str) -> Record:
    link = item.link("alternate", base) or _permalink(item)
    return {
        "id": item.text("guid", "id", "atom:id") or item.element.get(_RDF_ABOUT),
        "title": " ".join(plain_text(item.text("title", "dc:title")).split()),
        "text": next(filter(None, map(inner_markup, _bodies(item))), ""),
        "published_at": item.text(*_DATES),
        # Left blank, it is the link's host: two sections of one paper are then one source.
        "source": _origin(item) or ("" if link else feed_title),
        "url": link,
        "author": _authors(item, "dc:creator") or _authors(item, "author", "atom:author"),
        "image": absolute(_picture(item), link or base),
    }


def _authors(item: _Fields, *names: str) -> list[str]:
    written = (_Fields(author).text("name") or author.text or "" for author in item.all(*names))
    return [plain_text(name[:LONGEST_AUTHOR]) for name in written if name.strip()]


def _picture(item: _Fields) -> str:
    """The widest that is attached, or else the first in the text."""
    groups = [child for group in item.all("media:group")[:1] for child in group]
    attached = [*item.all("media:content", "enclosure", "media:thumbnail"), *groups]
    attached += [link for link in item.all("link", "atom:link") if link.get("rel") == "enclosure"]
    attached += [inner for one in item.all("media:content") for inner in one]
    if pictures := list(filter(_is_picture, attached)):
        return _address(max(pictures, key=_width))
    return next(filter(None, (picture_in(inner_markup(body)) for body in _bodies(item))), "")


def _is_picture(attached: Element) -> bool:
    if not (address := _address(attached)):
        return False
    if kind := attached.get("medium") or attached.get("type"):
        return bool(kind.lower().startswith("image"))
    return local_name(attached) == "thumbnail" or bool(_PICTURE_FILE.search(address))


def _address(attached: Element) -> str:
    return str(attached.get("url") or attached.get("href") or "").strip()


def _width(attached: Element) -> int:
    """One that does not say is taken to be wider than a thumbnail."""
    if (width := attached.get("width", "")[:6]).isdecimal():
        return int(width)
    return 0 if local_name(attached) == "thumbnail" else 500


def _input_record(item: _Fields, record: Record) -> InputRecord:
    if fault := item.text(FAULT):
        return InputRecord(item.element.sourceline, InvalidDocument(None, f"broken XML: {fault}"))
    texts = list(map(_content, _bodies(item)))
    best = with_best_text(record | {"text": next(filter(None, texts), "")}, texts)
    return InputRecord(item.element.sourceline, best, has_own_names=True)


def _bodies(item: _Fields) -> Iterator[Element]:
    yield from item.all("content:encoded", "content", "description", "summary", "dc:description", "media:description")
    for group in item.all("media:group")[:1]:
        yield from _Fields(group).all("description")


def _content(body: Element) -> str:
    written = inner_markup(body)
    if body.get("mode") != "base64" and not _BINARY_TYPE.match(body.get("type", "")):
        return written
    try:
        return b64decode("".join(written.split()), validate=True).decode().strip()
    except UnicodeDecodeError:  # such as a picture
        return ""
    except ValueError:  # the type is wrong
        return written


def _permalink(item: _Fields) -> str:
    guid = item.text("guid", "id")
    is_denied = any(element.get("isPermaLink") == "false" for element in item.all("guid"))
    return guid if guid.startswith(("http://", "https://")) and not is_denied else ""


def _origin(item: _Fields) -> str:
    """The outlet that an aggregator credits."""
    return next((_Fields(source).text("title") or (source.text or "").strip() for source in item.all("source")), "")


def _namespace(element: Element) -> str:
    return str(element.tag).rpartition("}")[0].removeprefix("{")
