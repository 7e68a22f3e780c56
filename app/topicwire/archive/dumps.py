"""The whole database as lines of JSON, which either kind can load. The search index is left out, and is built again."""

import secrets
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

import orjson
from sqlalchemy import Connection, LargeBinary, Table, delete, insert, select, update

from topicwire.archive.dialects.dialect import Dialect
from topicwire.archive.tables import (
    ARCHIVE,
    DOCUMENTS,
    SCHEMA,
    SCHEMA_VERSION,
    SETUP,
    STREAM_TABLES,
    STREAMS,
    terms_name,
)
from topicwire.archive.view import batches
from topicwire.store.errors import UnusableStore

_AT_ONCE = 100
_OPTIONS = orjson.OPT_APPEND_NEWLINE | orjson.OPT_NON_STR_KEYS


def dump_lines(connection: Connection) -> Iterator[bytes]:
    """The first names the schema. Each other one is a table's name and a row."""
    yield orjson.dumps({"version": SCHEMA_VERSION}, option=_OPTIONS)
    deleted = select(STREAMS.c.id).filter_by(name=None)
    for table in (STREAMS, *STREAM_TABLES):
        rows = select(table) if table is STREAMS else select(table).where(table.c.stream_id.not_in(deleted))
        for row in connection.execute(rows.execution_options(yield_per=_AT_ONCE)).mappings():
            yield orjson.dumps([str(table.name), dict(row)], default=_as_text, option=_OPTIONS)


def check_version(first_line: bytes) -> None:
    if orjson.loads(first_line)["version"] > SCHEMA_VERSION:
        raise UnusableStore("the backup was made by a later release: upgrade topicwire")


def load_lines(connection: Connection, dialect: Dialect, pairing: str, lines: Iterable[bytes]) -> None:
    """In place of all that the database has. `lines` are all but the first."""
    for id in connection.scalars(select(STREAMS.c.id)).all():
        connection.exec_driver_sql(f"DROP TABLE IF EXISTS {terms_name(id)}")
    for table in (STREAMS, *STREAM_TABLES):
        connection.execute(delete(table))
    for name, own in groupby(map(orjson.loads, lines), key=lambda line: line[0]):
        table = SCHEMA.tables[name]
        for rows in batches((_row_of(table, values) for _, values in own), _AT_ONCE):
            connection.execute(insert(table), rows)
    for id in connection.scalars(select(STREAMS.c.id).where(STREAMS.c.name.is_not(None))).all():
        dialect.create_terms(connection, id)
    connection.execute(update(STREAMS).values(history=secrets.token_hex(4), is_swept=STREAMS.c.name.is_(None)))
    connection.execute(update(DOCUMENTS).where(DOCUMENTS.c.received_at.is_not(None)).values(needs_index=True))
    connection.execute(delete(SETUP).filter_by(part="keys"))  # `restore` decides which stay valid.
    connection.execute(update(ARCHIVE).values(pairing=pairing))


def _as_text(value: bytes) -> str:
    return b64encode(value).decode()


def _row_of(table: Table, values: dict[str, Any]) -> dict[str, Any]:
    row = {
        name: b64decode(one) if one is not None and isinstance(table.c[name].type, LargeBinary) else one
        for name, one in values.items()
    }
    # JSON has no minus infinity, which is the heat of a topic without documents.
    return row | {"heat": float("-inf")} if row.get("summary") and row["heat"] is None else row
