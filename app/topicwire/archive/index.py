"""The index for search. It follows the documents, and may lag behind them."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, Self

import xxhash
from sqlalchemy import Select, func, insert, select

from topicwire.archive.documents import document_of, document_rows
from topicwire.archive.streams import edit_stream
from topicwire.archive.tables import DOCUMENTS, terms_name
from topicwire.archive.view import View
from topicwire.domain.search import SearchOrder
from topicwire.domain.stored_document import StoredDocument
from topicwire.search.conditions import Condition
from topicwire.search.terms import Terms
from topicwire.text.source import credit_of

_STEP_DOCUMENTS, _STEP_CHARACTERS = 256, 1_000_000
_HITS_AT_ONCE = 1000
_WAITING = "FROM topicwire_documents WHERE stream_id = :stream AND needs_index"


class Version(NamedTuple):
    """A document as one commit left it."""

    position: int
    changed: int


class Entry(NamedTuple):
    """What the index keeps of a document. `credit` is a hash of whom it credits."""

    terms: Terms
    credit: int

    @classmethod
    def of(cls, document: StoredDocument, terms: Terms) -> Self:
        return cls(terms, xxhash.xxh3_64_intdigest(credit_of(document).key.encode()) >> 1)


class Selection(NamedTuple):
    """The documents that meet a condition, from `since` and before `until`, that came from `received_since` on."""

    condition: Condition
    since: float
    until: float
    received_since: float = -math.inf


class TopicMatches(NamedTuple):
    topic_id: str
    matches: int


class Hit(NamedTuple):
    """A document that matches."""

    position: int
    time: float
    topic_id: str | None
    credit: int
    is_copy: bool


def count_unindexed(view: View, up_to_position: int) -> int:
    return int(view.column(f"SELECT count(*) {_WAITING} AND position <= :last", last=up_to_position)[0])


def read_unindexed(view: View, up_to_position: int, after_position: int) -> dict[Version, StoredDocument]:
    """Enough for one step. There are none once all up to a position are indexed."""
    waiting = f"{_WAITING} AND position > {after_position:d}"
    if not view.rows(f"SELECT 1 {waiting} AND position <= :last LIMIT 1", last=up_to_position):
        return {}
    sql = f"SELECT position, changed {waiting} ORDER BY position LIMIT {_STEP_DOCUMENTS}"
    commits, found, size = {row[0]: row[1] for row in view.rows(sql)}, {}, 0
    for row in document_rows(view, list(commits)):
        found[Version(row.position, commits[row.position])] = document_of(row, StoredDocument)
        if (size := size + len(row.text)) >= _STEP_CHARACTERS:
            break
    return found


def store_terms(view: View, read: Mapping[Version, Entry]) -> None:
    """Those of a document that has changed meanwhile, or that another process has indexed, are passed over."""
    sql = f"SELECT position, changed {_WAITING} AND position IN :ids"
    waiting = (Version(*row) for row in view.rows_among(sql, (version.position for version in read)))
    # FTS5 writes a new segment whenever an id is lower than the last.
    entries = {version.position: read[version] for version in sorted(waiting) if version in read}
    terms = {position: entry.terms for position, entry in entries.items()}
    if not terms:
        return
    view.run(f"DELETE FROM {terms_name(view.stream.id)} WHERE rowid IN :ids", ids=list(terms))
    rows = [{"rowid": position, **view.dialect.row_of(one)} for position, one in terms.items()]
    view.connection.execute(insert(view.dialect.terms(view.stream.id)), rows)
    view.run_each(
        "UPDATE topicwire_documents SET needs_index = false, credit = :credit "
        "WHERE stream_id = :stream AND position = :position",
        ({"position": position, "credit": entry.credit} for position, entry in entries.items()),
    )
    new = Counter(one.language for one in terms.values()).most_common()
    edit_stream(view, languages=" ".join(dict.fromkeys([*view.stream.languages.split(), *dict(new)])))


def find_documents(
    view: View, selection: Selection, order: SearchOrder, offset: int, limit: int
) -> tuple[list[int], int]:
    """A page of positions, and how many match in all."""
    hits = _hits(view, selection)
    ranking = _ranking(order, hits.selected_columns.score, DOCUMENTS.c.time, DOCUMENTS.c.time, DOCUMENTS.c.digest)
    page = hits.with_only_columns(DOCUMENTS.c.position).order_by(*ranking).offset(offset).limit(limit)
    positions = list(view.connection.scalars(page))
    if len(positions) < limit and (positions or not offset):
        return positions, offset + len(positions)
    return positions, count_documents(view, selection)


def count_documents(view: View, selection: Selection) -> int:
    return view.connection.execute(_hits(view, selection).with_only_columns(func.count())).scalar_one()


def find_topics(
    view: View, selection: Selection, order: SearchOrder, offset: int, limit: int
) -> tuple[list[TopicMatches], int]:
    """A page of topics, and how many there are in all.

    A topic's score is that of its best document, raised slowly by its count of matches. So a story comes before
    one short note that uses the words, and a large topic that only mentions them does not come first.
    """
    hits = _hits(view, selection).cte("hits").prefix_with("MATERIALIZED")
    score = func.max(hits.c.score) * (4 + func.ln(func.count()))
    ranking = _ranking(order, score, func.min(hits.c.time), func.max(hits.c.time), hits.c.topic_id)
    topics = select(hits.c.topic_id, func.count(), func.count().over()).where(hits.c.topic_id.is_not(None))
    topics = topics.group_by(hits.c.topic_id).order_by(*ranking)
    rows = view.connection.execute(topics.offset(offset).limit(limit)).all()
    counted = rows or (view.connection.execute(topics.limit(1)).all() if offset else [])
    return [TopicMatches(row[0], row[1]) for row in rows], counted[0][2] if counted else 0


def find_hits(view: View, selection: Selection) -> Iterator[Hit]:
    """All of them, in no order. They come in parts, since there may be millions."""
    own = DOCUMENTS.c
    columns = own.position, own.time, own.topic_id, own.credit, own.original.is_not(None)
    for rows in view.connection.execute(_hits(view, selection).with_only_columns(*columns)).partitions(_HITS_AT_ONCE):
        yield from map(Hit._make, rows)


def find_topic_ids(view: View, selection: Selection) -> set[str]:
    return set(view.connection.scalars(_hits(view, selection).with_only_columns(DOCUMENTS.c.topic_id))) - {None}


def find_possible(view: View, selection: Selection) -> set[int]:
    """The positions of the documents that match, and of those that the index has yet to read."""
    hits = view.connection.scalars(_hits(view, selection).with_only_columns(DOCUMENTS.c.position))
    return {*hits, *view.column(f"SELECT position {_WAITING}")}


def _ranking(order: SearchOrder, score: Any, first: Any, last: Any, id: Any) -> list[Any]:
    return {"relevance": [score.desc(), last.desc(), id], "recent": [last.desc(), id], "oldest": [first, id]}[order]


def _hits(view: View, selection: Selection) -> "Select[Any, Any, float]":
    source, matches, score = view.dialect.matching(view.stream.id, selection.condition)
    hits = select(DOCUMENTS.c.topic_id, DOCUMENTS.c.time, score.label("score")).select_from(source).where(matches)
    if selection.received_since > -math.inf:
        hits = hits.where(DOCUMENTS.c.received_at >= selection.received_since)
    return hits.where(DOCUMENTS.c.time >= selection.since, DOCUMENTS.c.time < selection.until)
