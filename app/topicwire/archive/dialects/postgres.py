"""The archive in PostgreSQL, which several machines can share.

A `tsvector` forgets positions in a long text, so it only says which terms a document has, and about how often.
A phrase is then looked for in the stored terms themselves. So is every word of a text that is too varied to fit.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from time import monotonic
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    TableClause,
    and_,
    cast,
    column,
    create_engine,
    func,
    literal_column,
    make_url,
    not_,
    or_,
    table,
)
from sqlalchemy.dialects.postgresql import TSQUERY, TSVECTOR
from sqlalchemy.exc import OperationalError

from topicwire.archive.dialects.dialect import PATIENCE_SECONDS, POOL, Matching
from topicwire.archive.tables import CONTENTS, DOCUMENTS, QUOTES, SCHEMA, SETUP, TOPICS, terms_name
from topicwire.search.conditions import LINES_OF, Close, Condition, Phrase, Tag, Term, wanted_words
from topicwire.search.query import And, Not, Or
from topicwire.search.terms import EVERY_DOCUMENT, Terms, tag

_WITH_WORDS = (CONTENTS, TOPICS, QUOTES, SETUP)
_QUERY_CANCELED = "57014"
_SCHEMA_LOCK = 0x746F706963776972
_BY_LOG_OF_LENGTH = 1
# A `tsvector` holds 1 MB. A document with more different terms has only its tags there, and this one among them.
_MOST_VECTOR_BYTES, _BYTES_A_LEXEME = 1_000_000, 8
_TOO_MANY_TERMS = tag("", "too many terms")
# By how often a term is in the text. More would hardly change its rank.
_POSITIONS = ("", "2", "2,3", "2,3,4", "2,3,4,5")
_WEIGHTS = {"anywhere": "", "lead": "ABC", "prominent": "AB", "title": "A"}
# A prepared statement would be planned without its terms, on which the best plan depends.
_OPTIONS = {"connect_timeout": PATIENCE_SECONDS, "tcp_user_timeout": 30_000, "prepare_threshold": None}


class Postgres:
    placeholder = "%s"

    def __init__(self, url: str) -> None:
        address = make_url(url).set(drivername="postgresql+psycopg")
        self._engine = create_engine(address, pool_pre_ping=True, connect_args=_OPTIONS, client_encoding="utf8", **POOL)

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self._engine.begin() as connection:
            # Redis lets go of a document as soon as it is committed here.
            connection.exec_driver_sql(
                f"SET LOCAL lock_timeout = '{PATIENCE_SECONDS}s';"
                "SELECT set_config('synchronous_commit', 'on', true) "
                "WHERE current_setting('synchronous_commit') = 'off'"
            )
            yield connection

    @contextmanager
    def reading(self, deadline: float) -> Iterator[Connection]:
        with self._engine.connect().execution_options(isolation_level="REPEATABLE READ") as connection:
            milliseconds = max(1, round(min(1000 * (deadline - monotonic()), 2**31 - 1)))
            connection.exec_driver_sql(
                f"SET LOCAL statement_timeout = {milliseconds}; SET LOCAL lock_timeout = '{PATIENCE_SECONDS}s';"
                # Joins go by primary keys. The planner overrates a search's matches, and would read all documents.
                "SET LOCAL jit = off; SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off"
            )
            try:
                yield connection
            except OperationalError as error:
                if getattr(error.orig, "sqlstate", None) == _QUERY_CANCELED:
                    raise TimeoutError from None
                raise

    def rows(self, connection: Connection, sql: str, values: tuple[object, ...]) -> Sequence[Any]:
        return connection.exec_driver_sql(sql, values).all()

    def lock_schema(self, connection: Connection) -> None:
        connection.execute(func.pg_advisory_xact_lock(_SCHEMA_LOCK).select())

    def create_tables(self, connection: Connection) -> None:
        SCHEMA.create_all(connection)

    def terms(self, stream_id: int) -> TableClause:
        return table(terms_name(stream_id), *map(column, ("rowid", *LINES_OF["anywhere"])), column("vector", TSVECTOR))

    def create_terms(self, connection: Connection, stream_id: int) -> None:
        name = terms_name(stream_id)
        connection.exec_driver_sql(
            f"CREATE TABLE {name} (rowid bigint PRIMARY KEY, title text, prominent text, lead text, text text,"
            " vector tsvector);"
            f"CREATE INDEX ON {name} USING gin (vector)"
        )

    def row_of(self, terms: Terms) -> Mapping[str, Any]:
        tags = [f"'{name}':1" for name in terms.tags]
        lexemes = tags + [f"'{term}':1A" for term in set(terms.title.split())]
        lexemes += [f"'{term}':6B" for term in terms.prominent.split()]
        lexemes += [f"'{term}':7C" for term in terms.lead.split()]
        lexemes += [f"'{term}':{_POSITIONS[min(count, 4)]}" for term, count in Counter(terms.text.split()).items()]
        if len("".join(lexemes).encode()) + _BYTES_A_LEXEME * len(lexemes) > _MOST_VECTOR_BYTES:
            lexemes = [*tags, f"'{_TOO_MANY_TERMS}':1"]
        return {line: getattr(terms, line) for line in LINES_OF["anywhere"]} | {"vector": " ".join(lexemes)}

    def matching(self, stream_id: int, condition: Condition) -> Matching:
        terms = self.terms(stream_id)
        wanted = [term for word in wanted_words(condition) for term in _terms_in(word)] or [Tag(EVERY_DOCUMENT)]
        any_wanted = cast(_tsquery(Or(tuple(dict.fromkeys(wanted)))), TSQUERY)
        score = func.ts_rank(terms.c.vector, any_wanted, _BY_LOG_OF_LENGTH)
        is_its = (DOCUMENTS.c.position == terms.c.rowid) & (DOCUMENTS.c.stream_id == stream_id)
        return Matching(terms.join(DOCUMENTS, is_its), _where(terms, condition), score)

    def purge(self, stream_ids: Sequence[int]) -> None:
        """A plain VACUUM would leave the terms in the index, and their bytes in the table's free space."""
        with self._engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.exec_driver_sql(f"SET lock_timeout = '{PATIENCE_SECONDS}s'")
            for name in [*map(terms_name, stream_ids), *(one.name for one in _WITH_WORDS)]:
                connection.exec_driver_sql(f"VACUUM (FULL, ANALYZE) {name}")

    def close(self) -> None:
        self._engine.dispose()


def _where(terms: TableClause, condition: Condition) -> ColumnElement[bool]:
    has_too_many = _in_vector(terms, Tag(_TOO_MANY_TERMS))
    return or_(
        and_(_by_vector(terms, condition), not_(has_too_many)), and_(has_too_many, _by_reading(terms, condition))
    )


def _by_vector(terms: TableClause, condition: Condition) -> ColumnElement[bool]:
    if not _has_phrase(condition):
        return _in_vector(terms, condition)
    if isinstance(condition, Close):
        return _by_reading(terms, condition)
    if isinstance(condition, Phrase):
        return and_(_in_vector(terms, And(_terms_in(condition))), _by_reading(terms, condition))
    return _joined(condition, partial(_by_vector, terms))


def _by_reading(terms: TableClause, condition: Condition) -> ColumnElement[bool]:
    match condition:
        case Tag():
            return _in_vector(terms, condition)
        case Term(term, place, is_prefix):
            wanted = f" {term}" if is_prefix else f" {term} "
            return func.strpos(literal_column(" || ".join(LINES_OF[place])), wanted) > 0
        case Phrase(spellings, in_title):
            return or_(*(func.strpos(line, f" {' '.join(spellings)} ") > 0 for line in _in_order(terms, in_title)))
        case Close(in_title=in_title):
            return or_(*(line.regexp_match(condition.pattern()) for line in _in_order(terms, in_title)))
    return _joined(condition, partial(_by_reading, terms))


def _in_order(terms: TableClause, in_title: bool) -> list[ColumnElement[str]]:
    return [terms.c.title] if in_title else [terms.c.title, terms.c.text]


def _in_vector(terms: TableClause, condition: Condition) -> ColumnElement[bool]:
    return terms.c.vector.bool_op("@@")(cast(_tsquery(condition), TSQUERY))


def _joined(condition: Condition, translate: Callable[[Condition], ColumnElement[bool]]) -> ColumnElement[bool]:
    match condition:
        case And(parts):
            return and_(*map(translate, parts))
        case Or(parts):
            return or_(*map(translate, parts))
        case Not(part):
            return not_(translate(part))
    raise ValueError("a word or a tag has no parts")


def _terms_in(word: Term | Phrase) -> tuple[Condition, ...]:
    if isinstance(word, Term):
        return (word,)
    return tuple(Term(spelling, "title" if word.in_title else "anywhere") for spelling in word.spellings)


def _has_phrase(condition: Condition) -> bool:
    match condition:
        case And(parts) | Or(parts):
            return any(map(_has_phrase, parts))
        case Not(part):
            return _has_phrase(part)
    return isinstance(condition, Phrase | Close)


def _tsquery(condition: Condition) -> str:
    match condition:
        case And(parts):
            return f"({' & '.join(map(_tsquery, parts))})"
        case Or(parts):
            return f"({' | '.join(map(_tsquery, parts))})"
        case Not(part):
            return f"!({_tsquery(part)})"
        case Tag(name):
            return f"'{name}'"
        case Term(term, place, is_prefix):
            return f"'{term}':{'*' * is_prefix}{_WEIGHTS[place]}".removesuffix(":")
    raise ValueError("a tsquery cannot hold a phrase")
