"""The one rule for a document whose id is known: it is unchanged, an older version, an update or another article."""

from datetime import datetime
from operator import attrgetter
from typing import NamedTuple
from zoneinfo import ZoneInfo

import orjson

from topicwire.domain.assignment import Caveat
from topicwire.domain.document import Document, stored_fields
from topicwire.domain.receipt import OLDER_VERSION, IdConflict
from topicwire.text.likeness import is_same_article

_what_is_read = attrgetter("title", "text", "source", "url", "language")


class Ruling(NamedTuple):
    """`update` is the version to keep from now on, or None if the stored one stays."""

    update: Document | None
    warnings: tuple[Caveat, ...] = ()


def judge_repost(
    stored: Document, sent: Document, zone: ZoneInfo, now: datetime | None, *, replace: bool = False
) -> Ruling:
    """With `replace`, what was sent takes the stored version's place as it is. Otherwise it may raise `IdConflict`.

    >>> stored = Document(id="1", title="Ferry agruond off Skarvik", text="Nobody is hurt.")
    >>> update, _ = judge_repost(stored, Document(id="1", title="Ferry aground off Skarvik"), ZoneInfo("UTC"), None)
    >>> update.title, update.text
    ('Ferry aground off Skarvik', 'Nobody is hurt.')
    """
    new = sent if replace else _completed(sent, stored)
    stored_at, new_at, present = (_in_zone(time, zone) for time in (stored.published_at, new.published_at, now))
    if new_at == stored_at and pack_version(new, is_dated=False) == pack_version(stored, is_dated=False):
        return Ruling(None)
    if replace:
        return Ruling(new)
    if not is_same_article(stored, sent):
        raise IdConflict
    # A date in the future is a mistake, which must not block its correction.
    if new_at and stored_at and new_at < stored_at and not (present and stored_at > present):
        return Ruling(None, (OLDER_VERSION,))
    return Ruling(new)


def must_be_read_again(stored: Document, update: Document) -> bool:
    """A date or metadata plays no part in a document's words."""
    return bool(_what_is_read(stored) != _what_is_read(update))


def pack_version(document: Document, *, is_dated: bool = True) -> str:
    """Its fields as JSON. In the library, `metadata` may be any object."""
    date = document.published_at.isoformat() if document.published_at and is_dated else None
    fields = stored_fields(document) | {"published_at": date}
    try:
        return orjson.dumps(fields, option=orjson.OPT_SORT_KEYS).decode()
    except orjson.JSONEncodeError:
        return orjson.dumps(fields | {"metadata": ascii(document.metadata)}, option=orjson.OPT_SORT_KEYS).decode()


def _completed(sent: Document, stored: Document) -> Document:
    """A field that was left out stays as it is."""
    kept = {
        name: value
        for name, value in stored_fields(stored).items()
        if _is_left_out(name, getattr(sent, name)) and not _is_left_out(name, value)
    }
    return sent.model_copy(update=kept) if kept else sent


def _is_left_out(name: str, value: object) -> bool:
    return value is None or (name != "metadata" and isinstance(value, str) and not value.strip())


def _in_zone(time: datetime | None, zone: ZoneInfo) -> datetime | None:
    return time and time.replace(tzinfo=time.tzinfo or zone)
