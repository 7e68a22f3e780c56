"""The database of release 0.2.0.

With `--memory-days` it had a *shelf* for each stream, of the *records* that had left Redis.
Redis kept a *stub* for each, which begins with the record's version. A row without data is a tombstone.
"""

from collections.abc import Iterable, Iterator, Mapping
from hashlib import sha1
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
from topicwire.migrations.formats import has_older_streams
from topicwire.store.errors import UnusableStore
from topicwire.store.redis.connection import Store
from topicwire.store.redis.layout import stream_key
from topicwire.store.streams import read_epoch, read_meta, stream_names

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
    *(Column(name, Double) for name in ("audited_at", "deleted_at")),
)
_RECORDS = Table(
    "topicwire_records",
    _OLD,
    Column("shelf_id", BigInteger, primary_key=True),
    *(Column(name, Text, primary_key=True) for name in ("name", "version")),
    Column("arrival", Double),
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
            shelves = await database.call(_read_shelves, database) or []
            own = (one.generation for one in shelves if (one.stream, one.epoch) == (stream, meta["epoch"].decode()))
            if max(own, default=0) < generation:
                raise ShelfLacks(stream)


def read_records(connection: Connection, stream: str, epoch: str, stubs: Mapping[str, bytes]) -> dict[str, bytes]:
    """By name: each record, or its successor. A deleted one is empty, and a lost or damaged one is left out."""
    if not stubs or not _has_shelves(connection):
        return {}
    shelf_id = select(_SHELVES.c.id).filter_by(stream=stream, epoch=epoch).scalar_subquery()
    query = select(_RECORDS).where(_RECORDS.c.shelf_id == shelf_id, _RECORDS.c.name.in_(list(stubs)))
    rows, found = {(row.name, row.version): row for row in connection.execute(query)}, {}
    for name, stub in stubs.items():
        row = rows.get((name, stub[:VERSION_LENGTH].decode()))
        while row and row.data is None and row.successor:
            row = rows.get((name, row.successor))
        # A version is a checksum, and three characters for the size.
        if row and (not row.data or sha1(row.data, usedforsecurity=False).hexdigest().startswith(row.version[:-3])):
            found[name] = row.data or b""
    return found


def read_erasures(connection: Connection, stream: str, epoch: str) -> list[str]:
    """The digests of erased documents, which a restored Redis may have."""
    query = select(_ERASURES.c.digest).filter_by(stream=stream, epoch=epoch)
    return list(connection.scalars(query)) if _has_shelves(connection) else []


def dump_shelves(database: Database, moment: float) -> dict[int, Iterator[bytes]]:
    """The lines of each that was in use at a moment, as release 0.2.0 wrote them. So it can restore them too."""
    shelves = [one for one in _read_shelves(database) or [] if one.deleted_at is None or one.deleted_at >= moment]
    return {shelf.id: _lines(database, shelf) for shelf in shelves}


def _lines(database: Database, shelf: Any) -> Iterator[bytes]:
    yield _line("shelf", stream=shelf.stream, epoch=shelf.epoch, generation=shelf.generation)
    with database.reading_untouched() as connection:
        for row in connection.execute(select(_RECORDS).filter_by(shelf_id=shelf.id).execution_options(yield_per=100)):
            if row.data is None:
                yield _line("tombstone", name=row.name, version=row.version, successor=row.successor)
            else:
                topics = orjson.loads(row.data) if row.data.startswith(b"[") else []
                rest = {"arrival": row.arrival, "rankings": [entry for _, _, ranks, *_ in topics for entry in ranks]}
                yield _line("record", name=row.name, version=row.version, data=row.data.decode(), **rest)


def load_shelf(connection: Connection, lines: Iterable[bytes]) -> None:
    """From a backup of release 0.2.0, into tables that have only what a migration reads."""
    _OLD.create_all(connection)
    rows = map(orjson.loads, lines)
    about = next(rows)["shelf"]
    _drop_shelf(connection, about["stream"], about["epoch"])
    id = connection.execute(select(func.coalesce(func.max(_SHELVES.c.id), 0) + 1)).scalar_one()
    connection.execute(insert(_SHELVES), about | {"id": id, "audited_at": 0})
    for part in batches((row.get("record") or row["tombstone"] for row in rows), 100):
        records = [
            {"shelf_id": id, "name": one["name"], "version": one["version"], "successor": one.get("successor")}
            | {"data": one["data"].encode() if "data" in one else None, "arrival": one.get("arrival", 0)}
            for one in part
        ]
        connection.execute(insert(_RECORDS), records)


async def drop_emptied_shelves(archive: Archive) -> None:
    """Those of streams that have been migrated or deleted. One that Redis does not know may be another Redis's."""
    store, database = archive.store, archive.database
    if (shelves := await database.call(_read_shelves, database)) is None:
        return
    deleted = [
        shelf
        for shelf in shelves
        if await read_epoch(store, shelf.stream) != shelf.epoch
        and (
            shelf.deleted_at is not None
            or await store.call("HEXISTS", stream_key(shelf.stream, "deleted"), shelf.epoch)
        )
    ]
    await database.call(_drop_unused, database, deleted, not await has_older_streams(store))
    for shelf in deleted:
        await store.call("HDEL", stream_key(shelf.stream, "deleted"), shelf.epoch)


def _read_shelves(database: Database) -> list[Any] | None:
    """None if it does not have their tables."""
    with database.reading_untouched() as connection:
        return list(connection.execute(select(_SHELVES))) if _has_shelves(connection) else None


def _has_shelves(connection: Connection) -> bool:
    return inspect(connection).has_table(_SHELVES.name)


def _line(kind: str, **fields: object) -> bytes:
    return orjson.dumps({kind: fields}, option=orjson.OPT_APPEND_NEWLINE)


def _drop_unused(database: Database, deleted: list[Any], is_all_migrated: bool) -> None:
    with database.writing() as connection:
        database.dialect.lock_schema(connection)
        if not _has_shelves(connection):  # Another process has just dropped them.
            return
        migrated = _SHELVES.c.epoch.in_(select(STREAMS.c.epoch).where(STREAMS.c.token != MIGRATING))
        for shelf in [*deleted, *connection.execute(select(_SHELVES).where(migrated))]:
            _drop_shelf(connection, shelf.stream, shelf.epoch)
            note_erasure(connection, time())
        if is_all_migrated and not connection.execute(select(_SHELVES)).first():
            _OLD.drop_all(connection)


def _drop_shelf(connection: Connection, stream: str, epoch: str) -> None:
    own = {"stream": stream, "epoch": epoch}
    connection.execute(delete(_RECORDS).where(_RECORDS.c.shelf_id.in_(select(_SHELVES.c.id).filter_by(**own))))
    connection.execute(delete(_SHELVES).filter_by(**own))
