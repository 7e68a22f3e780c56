"""The tables that are alike in both databases. Each dialect adds a table of search terms for each stream.

Users' words are kept as bytes, since PostgreSQL's text cannot hold every character.
"""

from typing import Any

from sqlalchemy import BigInteger, Boolean, Column, Double, Index, LargeBinary, MetaData, Table, Text, text

SCHEMA_VERSION = 2
SCHEMA = MetaData()

# Cursors need ids to sort by their bytes.
_NAME = Text().with_variant(Text(collation="C"), "postgresql")


def _of_stream(name: str, *parts: Any, is_narrow: bool = True) -> Table:
    stream_id = Column("stream_id", BigInteger, primary_key=True)
    return Table(f"topicwire_{name}", SCHEMA, stream_id, *parts, sqlite_with_rowid=not is_narrow)


def _index(table: str, *columns: str, where: str | None = None, unique: bool = False) -> Index:
    name, condition = f"topicwire_{table}_by_{'_'.join(columns)}", text(where) if where else None
    return Index(name, "stream_id", *columns, unique=unique, sqlite_where=condition, postgresql_where=condition)


def _of_summaries(name: str, *parts: Any) -> Table:
    """Without a `status`, an id resolves but is in no list."""
    return _of_stream(
        name,
        Column("id", _NAME, primary_key=True),
        Column("status", _NAME),
        Column("merged_into", _NAME),
        *(Column(column, Double) for column in ("heat", "first_seen", "last_seen")),
        *(Column(column, BigInteger) for column in ("documents", "sources")),
        *parts,
        Column("summary", LargeBinary),
        *(_index(name, "status", column, "id") for column in ("heat", "first_seen", "last_seen", "documents")),
        _index(name, "merged_into", where="merged_into IS NOT NULL"),
        is_narrow=False,
    )


# One row. Its Redis holds the same `pairing`. `erased_at` is the first deletion since the last purge.
ARCHIVE = Table(
    "topicwire_archive",
    SCHEMA,
    Column("version", BigInteger, nullable=False),
    Column("erased_at", Double),
    Column("erasures", BigInteger, nullable=False),
    Column("pairing", Text),
)

# See `StreamRow`. A deleted stream keeps its row, so that a Redis from before the deletion cannot bring it back.
STREAMS = Table(
    "topicwire_streams",
    SCHEMA,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("name", _NAME, unique=True),
    Column("epoch", _NAME, nullable=False, index=True),
    *(Column(column, Text, nullable=False) for column in ("token", "history", "languages")),
    *(Column(column, BigInteger, nullable=False) for column in ("sequence", "positions", "topics")),
    Column("clock", Double),
    Column("is_live", Boolean, nullable=False),
    Column("is_swept", Boolean, nullable=False),
    Column("reference_vectors", LargeBinary),
)

# `position` numbers a stream's documents as they were committed. `changed` is the last commit that touched one.
# `topic_id` is where it is now, and `trail` has the topics that it has left. An erased one has no `received_at`.
# `credit` is a hash of its source, so that outlets can be counted without reading documents. The index sets it.
DOCUMENTS = _of_stream(
    "documents",
    Column("position", BigInteger, primary_key=True),
    Column("digest", _NAME, nullable=False),
    Column("changed", BigInteger, nullable=False),
    *(Column(column, Double) for column in ("time", "received_at")),
    *(Column(column, _NAME) for column in ("topic_id", "first_topic_id", "label_name", "original", "fingerprint")),
    Column("trail", Text, nullable=False, server_default=""),
    Column("credit", BigInteger),
    *(Column(column, Boolean, nullable=False) for column in ("needs_index", "is_rewritten")),
    _index("documents", "digest", unique=True),
    _index("documents", "changed", "position"),
    _index("documents", "received_at", "position"),
    _index("documents", "topic_id", "time", "position"),
    _index("documents", "first_topic_id", "label_name"),
    _index("documents", "original", where="original IS NOT NULL"),
    _index("documents", "position", where="needs_index"),
)

# Apart, so that moving a document does not write its text again.
CONTENTS = _of_stream(
    "contents",
    Column("position", BigInteger, primary_key=True),
    *(Column(column, LargeBinary, nullable=False) for column in ("fields", "answer", "vector", "text")),
    is_narrow=False,
)

# `facts` are what a rebuild cannot work out from the documents.
TOPICS = _of_summaries(
    "topics", Column("storyline_id", _NAME), Column("facts", LargeBinary), _index("topics", "storyline_id")
)
STORYLINES = _of_summaries("storylines")

# A topic's past words, each kept once so that an erasure can find it: answers' labels, and events' captions.
# Storylines' titles are here too: see `titles.py`.
QUOTES = _of_stream(
    "quotes",
    *(Column(column, _NAME, primary_key=True) for column in ("topic_id", "name")),
    Column("words", LargeBinary, nullable=False),
)

ALERTS = _of_stream(
    "alerts",
    Column("watch_id", _NAME, primary_key=True),
    *(Column(column, BigInteger, primary_key=True) for column in ("sequence", "number")),
    Column("time", Double, nullable=False),
    Column("digest", _NAME, nullable=False),
    _index("alerts", "digest"),
)

CORRECTIONS = _of_stream(
    "corrections",
    Column("made_at", Double, primary_key=True),
    Column("name", _NAME, primary_key=True),
    Column("correction", LargeBinary, nullable=False),
)

# A copy of what Redis needs to go on: see `store/setup.py`. A deleted entry has no value. Keys belong to stream 0.
SETUP = _of_stream(
    "setup",
    *(Column(column, _NAME, primary_key=True) for column in ("part", "name")),
    Column("version", BigInteger, nullable=False),
    Column("value", LargeBinary),
    is_narrow=False,
)

STREAM_TABLES = (DOCUMENTS, CONTENTS, TOPICS, STORYLINES, QUOTES, ALERTS, CORRECTIONS, SETUP)


def terms_name(stream_id: int) -> str:
    """In a shared table, other streams' words would count in a search's ranking, and their matches in its cost."""
    return f"topicwire_terms_{stream_id:d}"
