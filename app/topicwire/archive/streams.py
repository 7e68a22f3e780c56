"""The streams that the database has."""

import secrets
from time import time

from sqlalchemy import Connection, bindparam, func, insert, select, update

from topicwire.archive.database import Database, note_erasure
from topicwire.archive.dialects.dialect import Dialect
from topicwire.archive.tables import STREAM_TABLES, STREAMS, terms_name
from topicwire.archive.view import StreamRow, View

_SWEPT_AT_ONCE = 2000
_ROWS = select(*STREAMS.c[StreamRow._fields])
_FINDING = f"SELECT {', '.join(StreamRow._fields)} FROM topicwire_streams WHERE name = "
_BY_NAME = _ROWS.where(STREAMS.c.name == bindparam("name"))


def find_stream(connection: Connection, name: str, locks: bool = False) -> StreamRow | None:
    row = connection.execute(_BY_NAME.with_for_update() if locks else _BY_NAME, {"name": name}).first()
    return StreamRow(*row) if row else None


def view_of(connection: Connection, dialect: Dialect, name: str) -> View | None:
    """Every read begins with this."""
    for *before, is_live, history, languages in dialect.rows(connection, _FINDING + dialect.placeholder, (name,)):
        return View(connection, dialect, StreamRow._make([*before, bool(is_live), history, languages]))
    return None


def afresh(view: View) -> View:
    """With the stream's row as this transaction has changed it."""
    return View(view.connection, view.dialect, find_stream(view.connection, view.stream.name) or view.stream)


def list_names(connection: Connection) -> list[str]:
    return list(connection.scalars(select(STREAMS.c.name).where(STREAMS.c.name.is_not(None))))


def was_deleted(connection: Connection, epoch: str) -> bool:
    return connection.scalar(select(STREAMS.c.id).filter_by(epoch=epoch, name=None)) is not None


def open_stream(connection: Connection, dialect: Dialect, name: str, epoch: str, token: str = "") -> StreamRow | None:
    """Its row, which is made if there is none. None if it has been deleted."""
    dialect.lock_schema(connection)
    if was_deleted(connection, epoch):
        return None
    if not find_stream(connection, name):
        id = connection.execute(select(func.coalesce(func.max(STREAMS.c.id), 0) + 1)).scalar_one()
        row = StreamRow(id, name, epoch, 0, token, 0, 0, None, False, secrets.token_hex(4), "")
        connection.execute(insert(STREAMS).values(**row._asdict(), is_swept=False))
        dialect.create_terms(connection, id)
    return find_stream(connection, name, locks=True)


def edit_stream(view: View, **fields: object) -> None:
    changes = ", ".join(f"{name} = :{name}" for name in fields)
    view.run(f"UPDATE topicwire_streams SET {changes} WHERE id = :stream", **fields)


def mark_deleted(connection: Connection, stream: StreamRow) -> None:
    connection.execute(update(STREAMS).filter_by(id=stream.id).values(name=None, reference_vectors=None))


def sweep(database: Database) -> bool:
    """Delete a part of a deleted stream. False if there is none."""
    unswept = _ROWS.filter_by(name=None).where(~STREAMS.c.is_swept)
    with database.reading() as connection:
        if connection.execute(unswept).first() is None:
            return False
    with database.writing() as connection:
        if row := connection.execute(unswept.with_for_update()).first():
            _sweep(View(connection, database.dialect, StreamRow(*row)))
    return True


def _sweep(view: View) -> None:
    for table in STREAM_TABLES:
        key = ", ".join(column.name for column in table.primary_key if column.name != "stream_id")
        own = f"FROM {table.name} WHERE stream_id = :stream"
        if view.run(f"DELETE {own} AND ({key}) IN (SELECT {key} {own} LIMIT {_SWEPT_AT_ONCE})") == _SWEPT_AT_ONCE:
            return
    view.run(f"DROP TABLE IF EXISTS {terms_name(view.stream.id)}")
    edit_stream(view, is_swept=True)
    note_erasure(view.connection, time())
