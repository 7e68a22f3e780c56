"""The database of release 0.2.0.

With `--memory-days` it had a *shelf* for each stream, of the *records* that had left Redis.
Redis kept a *stub* for each, which begins with the record's version. A row without data is a tombstone.
"""

from collections.abc import Iterable, Mapping
from time import time
from typing import Any

import orjson
from sqlalchemy import (
    BigInteger,
    Column,
    Connection,
    Double,
    LargeBinary,
    MetaData,
    Table,
    Text,
    delete,
    func,
    insert,
    inspect,
    select,
)

from topicwire.archive.archive import Archive
from topicwire.archive.database import Database, note_erasure
from topicwire.archive.tables import STREAMS
from topicwire.archive.view import batches
from topicwire.store.errors import UnusableStore
from topicwire.store.redis.connection import Store
from topicwire.store.redis.layout import stream_key
from topicwire.store.streams import read_meta, stream_names

VERSION_LENGTH = 14
# A stream's token in the database, until it has all that Redis had.
MIGRATING = "migrating"

_OLD = MetaData()
_SHELVES = Table(
    "topicwire_shelves",
    _OLD,
    Column("id", BigInteger),
    *(Column(name, Text) for name in ("stream", "epoch")),
    Column("generation", BigInteger),
    Column("deleted_at", Double),
)
_RECORDS = Table(
    "topicwire_records",
    _OLD,
    Column("shelf_id", BigInteger, primary_key=True),
    *(Column(name, Text, primary_key=True) for name in ("name", "version")),
    Column("successor", Text),
    Column("data", LargeBinary),
)
_ERASURES = Table("topicwire_erasures", _OLD, *(Column(name, Text) for name in ("stream", "epoch", "digest")))


class ShelfLacks(UnusableStore):
    def __init__(self, stream: str) -> None:
        super().__init__(
            f"the database lacks documents that release 0.2.0 moved there from stream {stream!r}: give its "
            "--database-url, or restore it from a later backup. To go on without them, run "
            "`topicwire rebuild --accept-loss`"
        )


def upgrade_tables(connection: Connection) -> None:
    """The rest of that database was the search index, which is built again."""
    for name in ("terms", "documents", "aliases", "streams", "rankings"):
        connection.exec_driver_sql(f"DROP TABLE IF EXISTS topicwire_{name}")
    connection.exec_driver_sql("ALTER TABLE topicwire_archive ADD COLUMN pairing TEXT")


async def check_shelves(store: Store, database: Database) -> None:
    """Each batch that left Redis raised a generation in both stores. A database that is behind must not be paired."""
    for stream in await stream_names(store):
        meta = await read_meta(store, stream)
        if generation := int(meta.get("shelf_generation", 0)):
            shelves = await database.call(_read_shelves, database)
            own = (one.generation for one in shelves if (one.stream, one.epoch) == (stream, meta["epoch"].decode()))
            if max(own, default=0) < generation:
                raise ShelfLacks(stream)


def read_records(connection: Connection, stream: str, epoch: str, stubs: Mapping[str, bytes]) -> dict[str, bytes]:
    """By name: each record, or the one that replaced it. A deleted one is empty, and one never held is left out."""
    if not stubs or not _has_shelves(connection):
        return {}
    shelf_id = select(_SHELVES.c.id).filter_by(stream=stream, epoch=epoch).scalar_subquery()
    query = select(_RECORDS).where(_RECORDS.c.shelf_id == shelf_id, _RECORDS.c.name.in_(list(stubs)))
    rows, found = {(row.name, row.version): row for row in connection.execute(query)}, {}
    for name, stub in stubs.items():
        row = rows.get((name, stub[:VERSION_LENGTH].decode()))
        while row and row.data is None and row.successor:
            row = rows.get((name, row.successor))
        if row:
            found[name] = row.data or b""
    return found


def read_erasures(connection: Connection, stream: str, epoch: str) -> list[str]:
    """The digests of erased documents, which a restored Redis may have."""
    query = select(_ERASURES.c.digest).filter_by(stream=stream, epoch=epoch)
    return list(connection.scalars(query)) if _has_shelves(connection) else []


def load_shelf(connection: Connection, lines: Iterable[bytes]) -> None:
    """From a backup of release 0.2.0, into tables that have only what a migration reads."""
    _OLD.create_all(connection)
    rows = map(orjson.loads, lines)
    about = next(rows)["shelf"]
    _drop_shelf(connection, about["stream"], about["epoch"])
    id = connection.execute(select(func.coalesce(func.max(_SHELVES.c.id), 0) + 1)).scalar_one()
    connection.execute(insert(_SHELVES), about | {"id": id})
    for part in batches((row.get("record") or row["tombstone"] for row in rows), 100):
        records = [
            {"shelf_id": id, "name": one["name"], "version": one["version"], "successor": one.get("successor")}
            | {"data": one["data"].encode() if "data" in one else None}
            for one in part
        ]
        connection.execute(insert(_RECORDS), records)


async def drop_emptied_shelves(archive: Archive) -> None:
    """Those of streams that have been migrated or deleted. One that Redis does not know may be another Redis's."""
    database = archive.database
    for shelf in await database.call(_read_shelves, database):
        is_deleted = await archive.store.call("HEXISTS", stream_key(shelf.stream, "deleted"), shelf.epoch)
        await database.call(_drop_if_unused, database, shelf, bool(is_deleted) or shelf.deleted_at is not None)


def _has_shelves(connection: Connection) -> bool:
    return inspect(connection).has_table(_SHELVES.name)


def _read_shelves(database: Database) -> list[Any]:
    with database.reading() as connection:
        return list(connection.execute(select(_SHELVES))) if _has_shelves(connection) else []


def _drop_if_unused(database: Database, shelf: Any, is_deleted: bool) -> None:
    with database.writing() as connection:
        migrated = select(STREAMS.c.id).filter_by(epoch=shelf.epoch).where(STREAMS.c.token != MIGRATING)
        if is_deleted or connection.scalar(migrated) is not None:
            _drop_shelf(connection, shelf.stream, shelf.epoch)
            note_erasure(connection, time())


def _drop_shelf(connection: Connection, stream: str, epoch: str) -> None:
    own = {"stream": stream, "epoch": epoch}
    connection.execute(delete(_RECORDS).where(_RECORDS.c.shelf_id.in_(select(_SHELVES.c.id).filter_by(**own))))
    connection.execute(delete(_SHELVES).filter_by(**own))
