"""Shelves as lines of JSON, which either database can load: each shelf, and after it its records and tombstones."""

from collections.abc import Iterable, Iterator
from typing import Any

import orjson

from topicwire.archive.shelves import Shelf, Shelves, Tombstone
from topicwire.domain.record import Record

_BATCH_BYTES = 4 * 1024 * 1024
_BATCH_ROWS = 500


def shelf_lines(shelves: Shelves, shelf: Shelf) -> Iterator[bytes]:
    yield _line("shelf", {"stream": shelf.stream, "epoch": shelf.epoch, "generation": shelf.generation})
    for row in shelves.contents(shelf):
        if isinstance(row, Record):
            yield _line("record", row._asdict() | {"data": row.data.decode()})
        else:
            yield _line("tombstone", row._asdict())


def load_shelf(shelves: Shelves, lines: Iterable[bytes]) -> None:
    """It only adds, so nothing that the database holds is lost. The generation comes last, and marks it as whole."""
    lines = iter(lines)
    about = orjson.loads(next(lines))["shelf"]
    shelf = shelves.open(about["stream"], about["epoch"])
    shelves.edit(shelf, deleted_at=None)
    for rows in _batches(lines):
        records = (row["record"] for row in rows if "record" in row)
        shelves.keep(shelf, [Record(**record | {"data": record["data"].encode()}) for record in records])
        shelves.lay_tombstones(shelf, [Tombstone(**row["tombstone"]) for row in rows if "tombstone" in row])
    shelves.vouch(shelf, about["generation"])


def _line(kind: str, fields: dict[str, Any]) -> bytes:
    return orjson.dumps({kind: fields}, option=orjson.OPT_APPEND_NEWLINE)


def _batches(lines: Iterable[bytes]) -> Iterator[list[dict[str, Any]]]:
    batch, size = [], 0
    for line in lines:
        batch.append(orjson.loads(line))
        size += len(line)
        if size >= _BATCH_BYTES or len(batch) == _BATCH_ROWS:
            yield batch
            batch, size = [], 0
    yield batch
