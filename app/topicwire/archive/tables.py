"""The tables that are alike in both databases. Each dialect adds a table of terms for each stream."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
)

SCHEMA_VERSION = 2

# SQLite numbers rows only in a column of exactly this type.
_ROW_ID = BigInteger().with_variant(Integer, "sqlite")

SCHEMA = MetaData()

# One row. `erased_at` is when terms were first deleted since the last purge; `erasures` counts all deletions.
ARCHIVE = Table(
    "topicwire_archive",
    SCHEMA,
    Column("version", Integer, nullable=False),
    Column("erased_at", Double),
    Column("erasures", BigInteger, nullable=False),
)

# A stream without a name has been abandoned, and its documents wait to be deleted.
STREAMS = Table(
    "topicwire_streams",
    SCHEMA,
    Column("id", _ROW_ID, primary_key=True),
    Column("name", Text, unique=True),
    Column("revision", BigInteger, nullable=False),
    Column("bookmark", JSON, nullable=False),
    Column("languages", JSON, nullable=False),
    Column("is_checked", Boolean, nullable=False, default=False),
    sqlite_autoincrement=True,
)

# `topic_id` is the topic that a document was put in, which may since have been merged.
DOCUMENTS = Table(
    "topicwire_documents",
    SCHEMA,
    Column("id", _ROW_ID, primary_key=True),
    Column("stream_id", BigInteger, nullable=False),
    Column("digest", Text, nullable=False),
    Column("topic_id", Text),
    Column("time", Double, nullable=False),
    Column("language", Text, nullable=False),
    Column("checksum", Text, nullable=False),
    UniqueConstraint("stream_id", "digest"),
)

ALIASES = Table(
    "topicwire_aliases",
    SCHEMA,
    Column("stream_id", BigInteger, primary_key=True),
    Column("topic_id", Text, primary_key=True),
    Column("survivor_id", Text, nullable=False),
)

# The digests of erased documents, which are erased again if a restored Redis has them.
ERASURES = Table(
    "topicwire_erasures",
    SCHEMA,
    Column("stream", Text, primary_key=True),
    Column("epoch", Text, primary_key=True),
    Column("digest", Text, primary_key=True),
)

# The rest cannot be built again from Redis. See `shelves.py`.
SHELVES = Table(
    "topicwire_shelves",
    SCHEMA,
    Column("id", _ROW_ID, primary_key=True),
    Column("stream", Text, nullable=False),
    Column("epoch", Text, nullable=False),
    Column("generation", BigInteger, nullable=False),
    Column("audited_at", Double, nullable=False),
    Column("deleted_at", Double),
    UniqueConstraint("stream", "epoch"),
    sqlite_autoincrement=True,
)

# A row without `data` is a tombstone.
RECORDS = Table(
    "topicwire_records",
    SCHEMA,
    Column("id", _ROW_ID, primary_key=True),
    Column("shelf_id", BigInteger, nullable=False),
    Column("name", Text, nullable=False),
    Column("version", Text, nullable=False),
    Column("arrival", Double, nullable=False),
    Column("stale_since", Double),
    Column("successor", Text),
    Column("data", LargeBinary),
    UniqueConstraint("shelf_id", "name", "version"),
    Index("topicwire_records_in_order", "shelf_id", "id"),
    sqlite_autoincrement=True,
)

# Topics' entries in Redis's index of the same name, which is ordered by bytes.
RANKINGS = Table(
    "topicwire_rankings",
    SCHEMA,
    Column("shelf_id", BigInteger, nullable=False),
    Column("entry", Text().with_variant(Text(collation="C"), "postgresql"), nullable=False),
    Column("record_id", BigInteger, nullable=False, index=True),
    Index("topicwire_rankings_in_order", "shelf_id", "entry"),
)


def terms_name(stream_id: int) -> str:
    """In a shared table, other streams' words would count in a search's ranking, and their matches in its cost."""
    return f"topicwire_terms_{stream_id:d}"
