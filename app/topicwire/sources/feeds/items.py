"""What all kinds of feed share: absolute links, ids that outlast an edit, and dates that cost no item."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self
from urllib.parse import urljoin, urlsplit
from zoneinfo import ZoneInfo

import xxhash

from topicwire.domain.addresses import is_page, leaves_its_path
from topicwire.sources.errors import InvalidDocument
from topicwire.sources.fields import Record, find_parts, has_words, is_blank, usual_part
from topicwire.sources.records import date_in

_LONGEST_KEY = 1000
_JSON_TEXTS = ("content_text", "content_html", "summary")


class Origin(NamedTuple):
    """Where a feed was fetched: `scope` is for its guids, and `base` for its links. Both are empty for a file."""

    scope: str = ""
    base: str = ""

    @classmethod
    def of(cls, url: str, final_url: str) -> Self:
        """A new password must not make new ids, and no link may inherit a password or a token."""
        scope, base = (
            parts._replace(netloc=parts.netloc.rpartition("@")[2]) for parts in map(urlsplit, (url, final_url))
        )
        return cls(scope.geturl(), base._replace(query="").geturl())


NO_ORIGIN = Origin()


def absolute(link: str, base: str) -> str:
    try:
        return urljoin(base, link) if link else ""
    except ValueError:  # such as a bracket in the host
        return link


def with_lasting_ids(records: Sequence[Record], scope: str, home: str) -> list[Record]:
    """Replace each guid, under `id`, by an id within the feed that `scope` names.

    The id comes from the first of guid, link, title and text that tells the item from the others in the feed, and never
    from the date. Some feeds give every item one guid, or their `home` page as its link or guid.
    """
    keys = [_keys(record, home) for record in records]
    # One guid with one link is one item, though it be listed twice in two revisions.
    distinct = {(guid, link) if guid else (link, title, text): (guid, link, title) for guid, link, title, text in keys}
    uses = Counter(key for own in distinct.values() for key in enumerate(own))
    return [record | {"id": _id(own, uses, scope)} for record, own in zip(records, keys, strict=True)]


def json_feed_records(feed: Record, items: Sequence[object], origin: Origin) -> list[Record]:
    own_url, home = str(feed.get("feed_url") or ""), str(feed.get("home_page_url") or "")
    base = origin.base or own_url or home
    objects = [item if isinstance(item, dict) else {} for item in items]
    records = [_json_feed_record(item, base) for item in objects]
    records = with_lasting_ids(records, origin.scope or own_url or f"{home} {feed.get('title')}", home)
    return [with_best_text(record, map(item.get, _JSON_TEXTS)) for record, item in zip(records, objects, strict=True)]


def with_best_text(record: Record, texts: Iterable[object]) -> Record:
    """The first text that is more than pictures. It is chosen after the id, which may come from the very first."""
    return record | {"text": next(filter(has_words, texts), record["text"])}


def with_readable_date(record: object, zone: ZoneInfo, day_first: bool | None) -> tuple[object, str | None]:
    """An item with its date in ISO 8601, or else without it and with the cause. A subscriber cannot mend a feed."""
    if not isinstance(record, dict):
        return record, None
    try:
        date = date_in(find_parts(record, {}), zone, day_first)
    except InvalidDocument as error:
        return {name: value for name, value in record.items() if usual_part(name) != "published_at"}, error.cause
    return (record | {"published_at": date.isoformat()} if date else record), None


def _json_feed_record(item: Record, base: str) -> Record:
    def first(*names: str) -> object:
        return next((item[name] for name in names if not is_blank(item.get(name))), None)

    return {
        "id": first("id"),
        "title": first("title"),
        "text": first(*_JSON_TEXTS),
        "published_at": first("date_published", "date_modified"),
        "url": absolute(str(first("url", "external_url") or "").strip(), base),
        "language": first("language"),
        "author": first("authors", "author"),
        "image": absolute(str(first("image", "banner_image") or "").strip(), base),
    }


def _keys(record: Record, home: str) -> tuple[str, ...]:
    guid, link, title, text = (
        "" if record[name] is None else str(record[name]) for name in ("id", "url", "title", "text")
    )
    guid, home = guid.strip(), home.rstrip("/")
    is_home = link.rstrip("/") == home
    if guid and (is_home or not is_page(link)) and guid.rstrip("/") in (home, link.rstrip("/")):
        return "", "", title, text
    return guid, "" if is_home else link, title, text


def _id(keys: tuple[str, ...], uses: Counter[tuple[int, str]], scope: str) -> str:
    guid, link = (key if uses[place, key] == 1 else "" for place, key in enumerate(keys[:2]))
    if link and not guid and _fits_in_id(link):
        return link
    title = keys[2] if uses[2, keys[2]] == 1 else ""
    own = guid if guid and _fits_in_id(guid) else _hash(guid or link or title or f"{keys[2]} {keys[3]}")
    # Hashed, because a private feed's URL holds its password.
    return f"feed:{_hash(scope)}:{own}"


def _fits_in_id(key: str) -> bool:
    return len(key) <= _LONGEST_KEY and not leaves_its_path(key)


def _hash(text: str) -> str:
    return xxhash.xxh3_64_hexdigest(text.encode(errors="replace"))
