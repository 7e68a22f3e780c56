"""The shelves, one for each stream: records that may exist nowhere else. Every call blocks, so make it in a thread.

A record never changes, and a new version is another row. Nothing here decides that one can go: see `service/audit.py`.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from time import monotonic
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, delete, insert, select, update
from sqlalchemy.exc import IntegrityError

from topicwire.archive.database import Database, note_erasure
from topicwire.archive.errors import ArchiveUnavailable
from topicwire.archive.tables import ERASURES, RANKINGS, RECORDS, SHELVES
from topicwire.domain.record import Record, Stub

_READ_SECONDS = 30
_STRIDE = 500
_COPIED_AT_ONCE = 32


class Shelf(NamedTuple):
    id: int
    stream: str
    epoch: str
    generation: int
    audited_at: float
    deleted_at: float | None


class Held(NamedTuple):
    """A record without its data. `stale_since` is when an audit first found that Redis had no use for it."""

    id: int
    name: str
    version: str
    arrival: float
    stale_since: float | None


class Tombstone(NamedTuple):
    """What a deleted record leaves, for a Redis that is restored to before then. `successor` replaced it."""

    name: str
    version: str
    successor: str | None


class Shelves:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Shelf]:
        with self._reading() as connection:
            return [Shelf(*row) for row in connection.execute(select(SHELVES).order_by(SHELVES.c.id))]

    def find(self, stream: str, epoch: str) -> Shelf | None:
        with self._reading() as connection:
            return _shelf(connection, stream, epoch)

    def open(self, stream: str, epoch: str) -> Shelf:
        """It is made if it is not there."""
        while (shelf := self.find(stream, epoch)) is None:
            with self._database.available(), suppress(IntegrityError), self._database.dialect.writing() as connection:
                connection.execute(insert(SHELVES).values(stream=stream, epoch=epoch, generation=0, audited_at=0))
        return shelf

    def fetch(self, stream: str, epoch: str, stubs: Collection[Stub]) -> dict[Stub, Record | None]:
        """Each record, or its successor; None if it was deleted without one. Those never held here are left out."""
        with self._reading() as connection:
            shelf = _shelf(connection, stream, epoch)
            rows = _rows(connection, shelf, {stub.name for stub in stubs}, RECORDS) if shelf else {}
        found: dict[Stub, Record | None] = {}
        for stub in stubs:
            row = rows.get(stub)
            while row and row.data is None and row.successor:
                row = rows.get(Stub(row.name, row.successor))
            if row:
                found[stub] = row.data and Record(row.name, row.version, row.data, row.arrival, [])
        return found

    def ranked(
        self, stream: str, epoch: str, groups: Collection[str], after: str | None, limit: int
    ) -> tuple[int, list[str]]:
        """The shelf's generation, and the next positions in each group, from the highest down. Some may be stale."""
        positions = []
        with self._reading() as connection:
            if (shelf := _shelf(connection, stream, epoch)) is None:
                return 0, []
            entry = RANKINGS.c.entry
            own = select(entry).distinct().filter_by(shelf_id=shelf.id).order_by(entry.desc()).limit(limit)
            for group in groups:  # "0" is the character after "/".
                page = own.where(entry > f"{group}/", entry < (f"{group}/{after}" if after else f"{group}0"))
                positions += [found[len(group) + 1 :] for found in connection.scalars(page)]
        return shelf.generation, positions

    def keep(self, shelf: Shelf, records: Sequence[Record], generation: int | None = None) -> int | None:
        """Store records durably. If they are to leave Redis, give the `generation` that Redis has, and get theirs.

        That is None if the shelf is behind Redis, and so cannot be trusted with more.
        """
        with self._locked(shelf) as (connection, present):
            _keep(connection, shelf, records)
            if generation is None or present.generation < generation:
                return None
            connection.execute(update(SHELVES).filter_by(id=shelf.id).values(generation=present.generation + 1))
            return present.generation + 1

    def lay_tombstones(self, shelf: Shelf, tombstones: Sequence[Tombstone]) -> None:
        """For those versions that the shelf has no row of."""
        with self._locked(shelf) as (connection, _):
            rows = _rows(connection, shelf, {one.name for one in tombstones}, RECORDS.c.name, RECORDS.c.version)
            if new := [one._asdict() for one in tombstones if Stub(one.name, one.version) not in rows]:
                connection.execute(insert(RECORDS).values(shelf_id=shelf.id, arrival=0), new)

    def lacking(self, shelf: Shelf, stubs: Sequence[Stub]) -> tuple[list[Stub], list[Stub]]:
        """Those that were never held here, and those that have been deleted."""
        with self._reading() as connection:
            has_data = _has_data(connection, shelf, {stub.name for stub in stubs})
        return [stub for stub in stubs if stub not in has_data], [
            stub for stub in stubs if not has_data.get(stub, True)
        ]

    def held(self, shelf: Shelf, after: Held | None) -> list[Held]:
        """The next part of the shelf."""
        page = select(*RECORDS.c[Held._fields]).filter_by(shelf_id=shelf.id).where(RECORDS.c.data.is_not(None))
        page = page.where(RECORDS.c.id > (after.id if after else 0)).order_by(RECORDS.c.id).limit(_STRIDE)
        with self._reading() as connection:
            return [Held(*row) for row in connection.execute(page)]

    def mark(self, shelf: Shelf, records: Sequence[Held], stale_since: float | None) -> None:
        with self._locked(shelf) as (connection, _):
            ids = [record.id for record in records]
            connection.execute(update(RECORDS).where(RECORDS.c.id.in_(ids)).values(stale_since=stale_since))

    def discard(self, shelf: Shelf, successors: Mapping[Held, str | None]) -> None:
        """Leave tombstones of records. One stays if it has been kept again, or if its successor is not here."""
        with self._locked(shelf) as (connection, _):
            has_data = _has_data(connection, shelf, {record.name for record in successors})
            for record, successor in successors.items():
                if successor is None or has_data.get(Stub(record.name, successor)):
                    unchanged = update(RECORDS).filter_by(id=record.id, stale_since=record.stale_since)
                    if connection.execute(unchanged.values(data=None, successor=successor)).rowcount:
                        connection.execute(delete(RANKINGS).filter_by(record_id=record.id))
                        note_erasure(connection, 0)

    def empty(self, shelf: Shelf) -> bool:
        """Delete a part of a deleted stream's shelf, and at last the shelf. False if nothing is left to do."""
        with self._locked(shelf) as (connection, present):
            if present.deleted_at is None:
                return False
            if not (ids := connection.scalars(select(RECORDS.c.id).filter_by(shelf_id=shelf.id).limit(_STRIDE)).all()):
                connection.execute(delete(ERASURES).filter_by(stream=shelf.stream, epoch=shelf.epoch))
                connection.execute(delete(SHELVES).filter_by(id=shelf.id))
                return False
            connection.execute(delete(RANKINGS).where(RANKINGS.c.record_id.in_(ids)))
            connection.execute(delete(RECORDS).where(RECORDS.c.id.in_(ids)))
            connection.execute(update(SHELVES).filter_by(id=shelf.id).values(generation=0))
            note_erasure(connection, 0)
            return True

    def edit(self, shelf: Shelf, **fields: float | None) -> None:
        with self._database.writing() as connection:
            connection.execute(update(SHELVES).filter_by(id=shelf.id).values(**fields))

    def vouch(self, shelf: Shelf, generation: int) -> None:
        """The shelf is known to hold all that had left Redis at this generation."""
        with self._locked(shelf) as (connection, present):
            highest = max(generation, present.generation)
            connection.execute(update(SHELVES).filter_by(id=shelf.id).values(generation=highest))

    def contents(self, shelf: Shelf) -> Iterator[Record | Tombstone]:
        """All that was there at the start, and is still. No transaction stays open, so the service is not held up."""
        own, last = select(RECORDS).filter_by(shelf_id=shelf.id).order_by(RECORDS.c.id).limit(_COPIED_AT_ONCE), 0
        while True:
            with self._reading() as connection:
                if not (rows := connection.execute(own.where(RECORDS.c.id > last)).all()):
                    return
                entries, last = defaultdict(list), rows[-1].id
                for entry in connection.execute(select(RANKINGS).where(RANKINGS.c.record_id.in_(r.id for r in rows))):
                    entries[entry.record_id].append(entry.entry)
            for row in rows:
                if row.data is None:
                    yield Tombstone(row.name, row.version, row.successor)
                else:
                    yield Record(row.name, row.version, row.data, row.arrival, entries[row.id])

    def close(self) -> None:
        self._database.dialect.close()

    @contextmanager
    def _reading(self) -> Iterator[Connection]:
        try:
            with self._database.reading(monotonic() + _READ_SECONDS) as connection:
                yield connection
        except TimeoutError:
            raise ArchiveUnavailable("the archive does not answer") from None

    @contextmanager
    def _locked(self, shelf: Shelf) -> Iterator[tuple[Connection, Shelf]]:
        """One writer at a time, with the shelf as it is now."""
        own = select(SHELVES).filter_by(id=shelf.id, stream=shelf.stream, epoch=shelf.epoch).with_for_update()
        with self._database.writing() as connection:
            if (row := connection.execute(own).first()) is None:
                raise ArchiveUnavailable("the archive was replaced while it was in use")
            yield connection, Shelf(*row)


def _shelf(connection: Connection, stream: str, epoch: str) -> Shelf | None:
    row = connection.execute(select(SHELVES).filter_by(stream=stream, epoch=epoch)).first()
    return Shelf(*row) if row else None


def _rows(connection: Connection, shelf: Shelf, names: set[str], *columns: Any) -> dict[Stub, Row[Any]]:
    """Every version of these names."""
    query = select(*columns).where(RECORDS.c.shelf_id == shelf.id, RECORDS.c.name.in_(names))
    return {Stub(row.name, row.version): row for row in connection.execute(query)}


def _has_data(connection: Connection, shelf: Shelf, names: set[str]) -> dict[Stub, bool]:
    rows = _rows(connection, shelf, names, RECORDS.c.name, RECORDS.c.version, RECORDS.c.data.is_not(None).label("has"))
    return {stub: bool(row.has) for stub, row in rows.items()}


def _keep(connection: Connection, shelf: Shelf, records: Sequence[Record]) -> None:
    """A row that is marked, deleted or damaged is written anew."""
    rows = _rows(connection, shelf, {record.name for record in records}, RECORDS)
    new = {
        record.stub: record
        for record in records
        if (row := rows.get(record.stub)) is None or row.data != record.data or row.stale_since is not None
    }
    if old_ids := [rows[stub].id for stub in new if stub in rows]:
        connection.execute(delete(RANKINGS).where(RANKINGS.c.record_id.in_(old_ids)))
        connection.execute(delete(RECORDS).where(RECORDS.c.id.in_(old_ids)))
    if new:
        values = [stub._asdict() | {"data": record.data, "arrival": record.arrival} for stub, record in new.items()]
        adding = insert(RECORDS).values(shelf_id=shelf.id).returning(RECORDS.c.id, RECORDS.c.name, RECORDS.c.version)
        ids = {Stub(name, version): id for id, name, version in connection.execute(adding, values)}
        if entries := [{"record_id": ids[stub], "entry": entry} for stub in new for entry in new[stub].rankings]:
            connection.execute(insert(RANKINGS).values(shelf_id=shelf.id), entries)
