"""Which of a record's fields holds which part of a document."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from topicwire.domain.field_names import EXPORTS, USUAL_NAMES
from topicwire.text.markup import plain_text

Record = dict[str, Any]
# For each part of a document, its field's path and value.
Parts = dict[str, tuple[str, object]]

_LONGEST_NAME = 200
_LONGEST_NAMES = 2000
# What NewsData's free plan has in place of the text.
_PAYWALL = re.compile(r"ONLY AVAILABLE IN [A-Z ,]{1,60} PLANS?")
_MONGODB_TYPES = {"$oid", "$date", "$numberLong", "$numberInt"}


class _Place(NamedTuple):
    """Where a part may be: in a field, or at the path `inner` inside it. A lower rank is preferred."""

    part: str
    rank: int
    inner: str
    is_usual: bool


def folded(name: str) -> str:
    """
    >>> folded("Published At") == folded("published_at") == folded("publishedAt")
    True
    """
    return _folded(name) if len(name) <= _LONGEST_NAME else name


@lru_cache(maxsize=1024)
def _folded(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold())) or name


def _known_paths() -> Iterator[tuple[str, str, bool]]:
    """Each path with its part and whether it is a usual one, in order of preference."""
    for kind in (*USUAL_NAMES, "zone"):
        for names in (USUAL_NAMES, *EXPORTS.values()):
            for path in names.get(kind, "").split():
                yield path, "text" if kind == "summary" else kind, names is USUAL_NAMES


def _places_by_name() -> dict[str, list[_Place]]:
    places, ranks = defaultdict(list), dict[str, int]()
    for rank, (path, part, is_usual) in enumerate(_known_paths(), 1):
        outer, _, inner = path.partition(".")
        ranks[path] = rank
        # A table has a nested field as one column, such as `headline.main`.
        places[folded(path)].append(_Place(part, rank, "", is_usual))
        if inner:
            places[folded(outer)].append(_Place(part, ranks.get(outer, rank), inner, is_usual))
    return dict(places)


_PLACES = _places_by_name()


def usual_part(name: str) -> str | None:
    """The part of a document that a field of this name usually holds."""
    return next((place.part for place in _PLACES.get(folded(name), ()) if not place.inner), None)


def find_parts(record: Record, named: Mapping[str, str]) -> Parts:
    """For each part that is not blank, its field's path and value. A part in `named` is looked for only there.

    >>> find_parts({"headline": {"main": "Ferry"}, "content": '<img src="a.jpg">', "abstract": "Aground."}, {})
    {'title': ('headline.main', 'Ferry'), 'text': ('abstract', 'Aground.')}
    """
    parts: Parts = {}
    # The records of a file have the same few names. Long ones stay out of the cache.
    rank = _remembered_ranking if len("".join(record)) <= _LONGEST_NAMES else _ranking
    # Objects that hold fields, and are no value themselves. Elasticsearch's would pass for the source.
    opened = ["_source"] if "_source" in record and isinstance(record["_source"], dict) else []
    for name, part, inner, is_usual in rank(tuple(record)):
        value = record[name]
        if not isinstance(value, str):
            if name in opened and not inner:
                continue
            value = _untyped(value_at(value, inner) if inner else value)
            if inner and value is not None:
                opened.append(name)
            if value is None or not (is_usual or isinstance(value, str)):
                continue
        elif inner:
            continue
        if isinstance(value, str) and (
            (not value or value.isspace())
            or (name == "domain" and "." not in value)  # In other data it is a subject, such as "sport".
            or (part == "text" and _PAYWALL.fullmatch(value))
        ):
            continue
        is_better = part not in parts or (part == "text" and _is_picture(parts[part][1]) and has_words(value))
        if is_better and part not in named:
            parts[part] = f"{name}.{inner}" if inner else name, value
    for part, name in named.items():
        if not is_blank(value := _untyped(value_at(record, name))):
            parts[part] = name, value
    return parts


def is_document(record: object, named: Mapping[str, str]) -> bool:
    """Whether it has a string for its title or its text."""
    parts = find_parts(record, named) if isinstance(record, dict) else {}
    return any(isinstance(parts[part][1], str) for part in parts.keys() & {"title", "text"})


def _ranking(names: tuple[str, ...]) -> list[tuple[str, str, str, bool]]:
    """The fields that could serve, best first: each one's name, and the `part`, `inner` and `is_usual` of its place."""

    def preference(known: tuple[str, _Place]) -> tuple[int, bool, str]:
        name, place = known
        return 0 if name == place.part else place.rank, not place.inner, name

    known = sorted(((name, place) for name in names for place in _PLACES.get(folded(name), ())), key=preference)
    return [(name, place.part, place.inner, place.is_usual) for name, place in known]


_remembered_ranking = lru_cache(maxsize=256)(_ranking)


def _untyped(value: object) -> object:
    """MongoDB writes a value inside its type, as in `{"$date": {"$numberLong": "1773735300000"}}`."""
    while isinstance(value, dict) and len(value) == 1 and value.keys() <= _MONGODB_TYPES:
        (value,) = value.values()
    return value


def value_at(record: object, name: str) -> object:
    """A field in any letter case. It may be nested, as in `fields.headline` or `links.0.href`."""
    if isinstance(record, list):
        record = {str(place): item for place, item in enumerate(record)}
    if not isinstance(record, dict):
        return None
    if name in record:
        return record[name]
    wanted = folded(name)
    if (key := next((key for key in record if folded(key) == wanted), None)) is not None:
        return record[key]
    outer, dot, inner = name.partition(".")
    return value_at(value_at(record, outer), inner) if dot else None


def is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and (not value or value.isspace()))


def has_words(value: object) -> bool:
    """Whether it is a text that shows a reader more than pictures."""
    return isinstance(value, str) and not is_blank(plain_text(value) if value.lstrip().startswith("<") else value)


def _is_picture(value: object) -> bool:
    return isinstance(value, str) and not has_words(value)
