"""The search index's reads and writes, for either database. Every call blocks, so make it in a thread."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from time import time
from typing import Any, NamedTuple

import orjson
import xxhash
from sqlalchemy import Connection, Select, delete, func, insert, select, update
from sqlalchemy.exc import IntegrityError

from topicwire.archive.database import Database, note_erasure
from topicwire.archive.tables import ALIASES, ARCHIVE, DOCUMENTS, ERASURES, STREAMS, terms_name
from topicwire.domain.search import SearchOrder
from topicwire.search.conditions import Condition
from topicwire.search.terms import Terms

_DELETED_AT_ONCE = 2000
_CLOCKS_DIFFER_SECONDS = 3600


@dataclass(frozen=True, slots=True)
class IndexedStream:
    """`bookmark` is the indexer's own note of how far it has come. `languages` counts the documents.

    `is_checked` once Redis has been held against the erasures and the shelf, since this index was begun.
    """

    id: int
    name: str
    revision: int
    bookmark: dict[str, Any]
    languages: Counter[str]
    is_checked: bool


class IndexedDocument(NamedTuple):
    topic_id: str | None
    time: float
    terms: Terms


class Selection(NamedTuple):
    """The documents of a stream that meet a condition, from `since` and before `until`."""

    stream_id: int
    condition: Condition
    since: float | None = None
    until: float | None = None


class TopicMatches(NamedTuple):
    topic_id: str
    matches: int


class Archive:
    """Raises `ArchiveUnavailable` for any trouble with the database, and tries afresh at the next call."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._dialect = database.dialect

    def stream(self, name: str, deadline: float) -> IndexedStream | None:
        self._database.upgrade()
        with self._database.reading(deadline) as connection:
            row = connection.execute(select(STREAMS).where(STREAMS.c.name == name)).first()
        if row is None:
            return None
        return IndexedStream(row.id, name, row.revision, row.bookmark, Counter(row.languages), row.is_checked)

    def stream_names(self, deadline: float) -> list[str]:
        self._database.upgrade()
        with self._database.reading(deadline) as connection:
            return list(connection.scalars(select(STREAMS.c.name).where(STREAMS.c.name.is_not(None))))

    def begin_stream(self, name: str, bookmark: dict[str, Any]) -> None:
        """Nothing happens if another process has begun it meanwhile."""
        with self._database.available():
            try:
                with self._dialect.writing() as connection:
                    adding = insert(STREAMS).values(name=name, revision=0, bookmark=bookmark, languages={})
                    stream_id = connection.execute(adding.returning(STREAMS.c.id)).scalar_one()
                    self._dialect.create_terms(connection, stream_id)
            except IntegrityError:
                return

    def abandon(self, stream: IndexedStream) -> None:
        with self._database.writing() as connection:
            connection.execute(update(STREAMS).where(STREAMS.c.id == stream.id).values(name=None, revision=-1))

    def note_checked(self, stream: IndexedStream) -> None:
        with self._database.writing() as connection:
            connection.execute(update(STREAMS).where(STREAMS.c.id == stream.id).values(is_checked=True))

    def note_erasures(self, stream: IndexedStream, epoch: str, digests: Collection[str]) -> None:
        own = {"stream": stream.name, "epoch": epoch}
        with self._database.writing() as connection:
            connection.execute(select(STREAMS.c.id).filter_by(id=stream.id).with_for_update())
            connection.execute(delete(ERASURES).filter_by(**own).where(ERASURES.c.digest.in_(digests)))
            connection.execute(insert(ERASURES), [own | {"digest": digest} for digest in digests])

    def erasures(self, name: str, epoch: str, deadline: float) -> list[str]:
        with self._database.reading(deadline) as connection:
            return list(connection.scalars(select(ERASURES.c.digest).filter_by(stream=name, epoch=epoch)))

    def apply(
        self,
        stream: IndexedStream,
        bookmark: dict[str, Any],
        documents: Mapping[str, IndexedDocument | None],
        survivors: Mapping[str, str],
    ) -> IndexedStream | None:
        """Store documents by digest, delete those that are None, and move the bookmark: all or nothing.

        Gives None, and does nothing, if another process has changed the stream since it was read.
        """
        own_row, revision = update(STREAMS).where(STREAMS.c.id == stream.id), stream.revision + 1
        with self._database.writing() as connection:
            claim = own_row.where(STREAMS.c.revision == stream.revision).values(revision=revision, bookmark=bookmark)
            if not connection.execute(claim).rowcount:
                return None
            languages = self._replace_documents(connection, stream, documents)
            connection.execute(own_row.values(languages=languages))
            for topic_id, survivor_id in survivors.items():
                alias = {"stream_id": stream.id, "topic_id": topic_id}
                connection.execute(delete(ALIASES).filter_by(**alias))
                connection.execute(insert(ALIASES), alias | {"survivor_id": survivor_id})
        return replace(stream, revision=revision, bookmark=bookmark, languages=languages)

    def sweep(self) -> bool:
        """Delete a part of an abandoned stream. False if there is none."""
        with self._database.writing() as connection:
            stream_id = connection.scalar(select(STREAMS.c.id).where(STREAMS.c.name.is_(None)).limit(1))
            if stream_id is None:
                return False
            part = select(DOCUMENTS.c.id).filter_by(stream_id=stream_id).limit(_DELETED_AT_ONCE)
            if ids := connection.scalars(part).all():
                connection.execute(delete(DOCUMENTS).where(DOCUMENTS.c.id.in_(ids)))
            else:
                connection.exec_driver_sql(f"DROP TABLE IF EXISTS {terms_name(stream_id)}")
                note_erasure(connection, time())
                connection.execute(delete(ALIASES).filter_by(stream_id=stream_id))
                connection.execute(delete(STREAMS).filter_by(id=stream_id))
            return True

    def purge(self, erased_before: float) -> None:
        """Rid the files of deleted terms, if some were deleted before a time, or by a clock that was ahead."""
        with self._database.writing() as connection:
            # The note stays until the purge is complete, so one that is cut short is made again.
            erased_at = connection.scalar(select(ARCHIVE.c.erased_at))
            if erased_at is None or erased_before < erased_at <= time() + _CLOCKS_DIFFER_SECONDS:
                return
            erasures = connection.scalar(select(ARCHIVE.c.erasures))
            stream_ids = connection.scalars(select(STREAMS.c.id)).all()
        began = time()
        with self._database.available():
            self._dialect.purge(stream_ids)
        with self._database.writing() as connection:
            connection.execute(update(ARCHIVE).values(erased_at=began))
            connection.execute(update(ARCHIVE).filter_by(erasures=erasures).values(erased_at=None))

    def find_documents(
        self, selection: Selection, order: SearchOrder, offset: int, limit: int, deadline: float
    ) -> tuple[list[str], int]:
        """A page of digests, and how many match in all."""
        hits = self._hits(selection)
        newest = (DOCUMENTS.c.time.desc(), DOCUMENTS.c.digest)
        ranking = newest if order == "recent" else (hits.selected_columns.score.desc(), *newest)
        page = hits.with_only_columns(DOCUMENTS.c.digest).order_by(*ranking).offset(offset).limit(limit)
        with self._database.reading(deadline) as connection:
            digests = list(connection.scalars(page))
            if len(digests) < limit and (digests or not offset):
                return digests, offset + len(digests)
            return digests, connection.execute(hits.with_only_columns(func.count())).scalar_one()

    def find_topics(
        self, selection: Selection, order: SearchOrder, offset: int, limit: int, deadline: float
    ) -> tuple[list[TopicMatches], int]:
        """A page of topics, and how many there are in all.

        A topic's score is that of its best document, raised slowly by its count of matches. So a story comes before
        one short note that uses the words, and a large topic that only mentions them does not come first.
        """
        hits = self._hits(selection).where(DOCUMENTS.c.topic_id.is_not(None)).cte("hits").prefix_with("MATERIALIZED")
        is_alias = (ALIASES.c.stream_id == selection.stream_id) & (ALIASES.c.topic_id == hits.c.topic_id)
        topic_id = func.coalesce(ALIASES.c.survivor_id, hits.c.topic_id)
        score = func.max(hits.c.score) * (4 + func.ln(func.count()))
        newest = (func.max(hits.c.time).desc(), topic_id)
        topics = select(topic_id, func.count(), func.count().over()).select_from(hits.outerjoin(ALIASES, is_alias))
        topics = topics.group_by(topic_id).order_by(*(newest if order == "recent" else (score.desc(), *newest)))
        with self._database.reading(deadline) as connection:
            rows = connection.execute(topics.offset(offset).limit(limit)).all()
            counted = rows or (connection.execute(topics.limit(1)).all() if offset else [])
        return [TopicMatches(row[0], row[1]) for row in rows], counted[0][2] if counted else 0

    def close(self) -> None:
        self._dialect.close()

    def _hits(self, selection: Selection) -> "Select[Any, Any, float]":
        source, matches, score = self._dialect.matching(selection.stream_id, selection.condition)
        hits = select(DOCUMENTS.c.topic_id, DOCUMENTS.c.time, score.label("score")).select_from(source)
        hits = hits.where(matches, DOCUMENTS.c.stream_id == selection.stream_id)
        if selection.since is not None:
            hits = hits.where(DOCUMENTS.c.time >= selection.since)
        return hits if selection.until is None else hits.where(DOCUMENTS.c.time < selection.until)

    def _replace_documents(
        self, connection: Connection, stream: IndexedStream, documents: Mapping[str, IndexedDocument | None]
    ) -> Counter[str]:
        """Gives the stream's new counts of languages."""
        new = {digest: document for digest, document in documents.items() if document}
        checksums = {digest: _checksum(document.terms) for digest, document in new.items()}
        stored = select(DOCUMENTS).filter_by(stream_id=stream.id).where(DOCUMENTS.c.digest.in_(list(documents)))
        if old := connection.execute(stored).all():
            loses_words = any(row.checksum != checksums.get(row.digest) for row in old)
            self._delete(connection, stream.id, [row.id for row in old], is_erasure=loses_words)
        if new:
            rows = [
                {"stream_id": stream.id, "digest": digest, "checksum": checksums[digest]}
                | {"topic_id": document.topic_id, "time": document.time, "language": document.terms.language}
                for digest, document in new.items()
            ]
            ids = connection.execute(insert(DOCUMENTS).returning(DOCUMENTS.c.id, DOCUMENTS.c.digest), rows).all()
            # FTS5 writes a new segment whenever an id is lower than the last.
            terms = [{"rowid": id, **self._dialect.row_of(new[digest].terms)} for id, digest in sorted(map(tuple, ids))]
            connection.execute(insert(self._dialect.terms(stream.id)), terms)
        added = Counter(document.terms.language for document in new.values())
        return stream.languages + added - Counter(row.language for row in old)

    def _delete(self, connection: Connection, stream_id: int, ids: Sequence[int], is_erasure: bool) -> None:
        terms = self._dialect.terms(stream_id)
        connection.execute(delete(terms).where(terms.c.rowid.in_(ids)))
        connection.execute(delete(DOCUMENTS).where(DOCUMENTS.c.id.in_(ids)))
        if is_erasure:
            note_erasure(connection, time())


def _checksum(terms: Terms) -> str:
    """Of the words alone: a move to another topic erases nothing."""
    return xxhash.xxh3_64_hexdigest(orjson.dumps([terms.title, terms.text]))
