"""Lists of topics or of storylines, whose tables are alike. Merged ones of either kind lead to their survivors."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal, Self
from zoneinfo import ZoneInfo

from topicwire.archive.cursors import cursor_of, read_cursor
from topicwire.archive.view import View
from topicwire.domain.topic import TopicOrder, TopicStatus

Table = Literal["topicwire_topics", "topicwire_storylines"]

_COLUMNS: dict[TopicOrder, str] = {"trending": "heat", "recent": "last_seen", "size": "documents"}
_FEW = 2000


@dataclass(frozen=True, slots=True)
class TopicFilter:
    """`q` keeps the topics that have a matching document; `since` and `until`, those whose span overlaps theirs."""

    statuses: tuple[TopicStatus, ...]
    q: str = ""
    since: datetime | None = None
    until: datetime | None = None
    min_sources: int = 0

    def in_zone(self, zone: ZoneInfo) -> Self:
        since, until = (at and at.replace(tzinfo=at.tzinfo or zone) for at in (self.since, self.until))
        return replace(self, since=since, until=until)


def list_ids(
    view: View,
    table: Table,
    wanted: TopicFilter,
    order: TopicOrder,
    after: str | None,
    limit: int,
    among: Iterable[str] | None = None,
) -> dict[str, str]:
    """The next ids from the highest down, each with its cursor. `among` are those that the filter's query finds.

    A filter that lets few through starts from those. Any other walks the list, and soon has enough.
    """
    column, own = _COLUMNS[order], f"FROM {table} WHERE stream_id = :stream"
    values: dict[str, object] = {"limit": limit, "least": min(wanted.min_sources, 2**31)}
    # Each has an index. No topic has more sources than documents.
    ranges = ["documents >= :least"] if wanted.min_sources > 1 else []
    for name, time, condition in (("since", wanted.since, "last_seen >="), ("until", wanted.until, "first_seen <")):
        if time:
            ranges.append(f"{condition} :{name}")
            values[name] = time.timestamp()
    statuses = sorted(set(wanted.statuses))
    for condition in ranges if among is None else ():
        sql = f"SELECT id {own} AND status IN :statuses AND {condition} LIMIT {_FEW}"
        if len(few := view.column(sql, statuses=statuses, **values)) < _FEW:
            among = few
            break
    conditions = " AND ".join(["sources >= :least", *(one.replace(" ", " + 0 ", 1) for one in ranges)])
    if after:
        value, values["id"] = read_cursor(after)
        values["value"] = int(min(max(value, -1), 2**53)) if order == "size" else value
        conditions += f" AND ({column}, id) < (:value, :id)"
    sql = f"SELECT {column}, id {own} AND {conditions}"
    if among is None:
        sql += f" AND status = :status ORDER BY {column} DESC, id DESC LIMIT :limit"
        rows = [row for status in statuses for row in view.rows(sql, status=status, **values)]
    else:
        sql += " AND status || '' IN :statuses AND id IN :ids"
        rows = list(view.rows_among(sql, among, statuses=statuses, **values))
    return {id: cursor_of(value, id) for value, id in sorted(map(tuple, rows), reverse=True)[:limit]}


def with_merged(view: View, table: Table, ids: Iterable[str]) -> Iterator[str]:
    """These, and then all that were merged into them."""
    seen, ids = set[str](), list(ids)
    while ids := [id for id in ids if id not in seen]:
        seen.update(ids)
        yield from ids
        sql = f"SELECT id FROM {table} WHERE stream_id = :stream AND merged_into IN :ids"
        ids = [id for (id,) in view.rows_among(sql, ids)]
