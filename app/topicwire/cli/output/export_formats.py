"""Exported documents as JSON Lines, CSV or Parquet."""

import codecs
import csv
from collections.abc import Callable, Iterable
from datetime import datetime
from itertools import islice
from typing import Any, BinaryIO, Literal

import orjson

from topicwire.text.spreadsheet import as_text

ExportFormat = Literal["jsonl", "csv", "parquet"]
Record = dict[str, Any]

_COLUMNS = (
    *("id", "title", "text", "published_at", "source", "url", "language", "metadata", "received_at"),
    *("detected_language", "feed_id", "topic_id", "current_topic_id", "label", "is_new", "novelty", "duplicate_of"),
    *("storyline_id", "current_storyline_id", "counted_at", "author", "image", "id_digest", "erased", "cursor"),
)
_TIMES = ("published_at", "received_at", "counted_at")
_ROWS_A_GROUP = 2000


def _write_json_lines(records: Iterable[Record], file: BinaryIO) -> None:
    for record in records:
        file.write(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE))


def _write_csv(records: Iterable[Record], file: BinaryIO) -> None:
    # Without the mark that this encoding begins with, Excel does not read UTF-8.
    writer = csv.writer(codecs.getwriter("utf-8-sig")(file))
    writer.writerow(_COLUMNS)
    writer.writerows(map(as_text, _row(record).values()) for record in records)


def _write_parquet(records: Iterable[Record], file: BinaryIO) -> None:
    import pyarrow as arrow
    from pyarrow.parquet import ParquetWriter

    types = {"is_new": arrow.bool_(), "erased": arrow.bool_(), "novelty": arrow.float64()} | dict.fromkeys(
        _TIMES, arrow.timestamp("us", "UTC")
    )
    schema = arrow.schema([(name, types.get(name, arrow.string())) for name in _COLUMNS])
    rows = (
        row | {name: row[name] and datetime.fromisoformat(row[name]) for name in _TIMES} for row in map(_row, records)
    )
    with ParquetWriter(file, schema) as writer:
        while group := list(islice(rows, _ROWS_A_GROUP)):
            writer.write_table(arrow.Table.from_pylist(group, schema))


def _row(record: Record) -> Record:
    metadata = None if record.get("metadata") is None else orjson.dumps(record["metadata"]).decode()
    return {name: record.get(name) for name in _COLUMNS} | {"metadata": metadata}


WRITERS: dict[str, Callable[[Iterable[Record], BinaryIO], None]] = {
    "jsonl": _write_json_lines,
    "csv": _write_csv,
    "parquet": _write_parquet,
}
