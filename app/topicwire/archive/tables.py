"""The tables that are alike in both databases. Each dialect adds `topicwire_terms`."""

from sqlalchemy import JSON, BigInteger, Column, Double, Integer, MetaData, Table, Text, UniqueConstraint

SCHEMA_VERSION = 1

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
