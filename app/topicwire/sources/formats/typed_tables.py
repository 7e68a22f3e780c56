"""Parquet files and workbooks, whose cells have types. Their libraries come with the extra `tables`."""

import math
import re
from collections.abc import Iterator, Mapping
from datetime import date, time
from decimal import Decimal
from importlib.util import find_spec
from io import BytesIO
from itertools import islice, repeat
from typing import Any

from topicwire.domain.extras import how_to_install
from topicwire.sources.errors import BrokenInput
from topicwire.sources.fields import usual_part
from topicwire.sources.files.unpacking import Room
from topicwire.sources.formats.tables import EXPORT_COLUMN, HEAD_LINES, cell_value, known_parts, record_of_row
from topicwire.sources.input_record import InputRecord

_ROWS_A_BATCH = 256
# From here on a spreadsheet has dropped digits of a whole number.
_LARGEST_WHOLE = 10**15
_FILLED_CELL = re.compile(rb'<(?:\w{1,9}:)?c\b[^<>]{0,200}?\sr="([A-Z]{1,3})(\d{1,9})"[^<>]{0,200}(?<!/)>')
_MOST_EMPTY_CELLS = 20_000_000


def read_parquet(data: bytes, room: Room) -> Iterator[InputRecord]:
    """The rows, numbered from 1."""
    _require("pyarrow", "Parquet")
    import pyarrow as arrow
    from pyarrow.parquet import ParquetFile

    try:
        file, number = ParquetFile(BytesIO(data)), 0
        names = file.schema_arrow.names
        declared = sum(file.metadata.row_group(group).total_byte_size for group in range(file.num_row_groups))
        room.take(declared, "Parquet")
        for batch in file.iter_batches(_ROWS_A_BATCH):
            # A value that many rows share is stored once, so the rows can outgrow what the file declares.
            room.take(max(0, batch.nbytes - declared), "Parquet")
            declared = max(0, declared - batch.nbytes)
            columns = [_in_microseconds(column).to_pylist() for column in batch.columns]
            for row in zip(*columns, strict=True):
                number += 1
                yield InputRecord(number, dict(map(_field, names, row, repeat(EXPORT_COLUMN in names))))
    except BrokenInput:
        raise
    except (arrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise BrokenInput(f"the Parquet file cannot be read: {error}") from None


def read_workbook(data: bytes, named: Mapping[str, str]) -> Iterator[tuple[str, list[InputRecord] | str]]:
    """Each sheet that is not empty: its name, and its rows or why it is skipped."""
    _require("python_calamine", "A workbook")
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(BytesIO(data))
        for sheet in book.sheets_metadata:
            if sheet.typ != SheetTypeEnum.WorkSheet:
                continue
            if sheet.visible != SheetVisibleEnum.Visible:
                yield sheet.name, "it is hidden"
            elif rows := book.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False):
                yield sheet.name, _sheet_records([list(map(_cell_text, row)) for row in rows], named)
    except CalamineError as error:
        raise BrokenInput(f"the workbook cannot be read: {error}") from None


def check_spread(sheet: bytes) -> None:
    """Refuse an xlsx sheet with a stray cell far from the rest. The reader would take memory for all cells up to it."""
    filled, rows, last = 0, 0, b"  A"
    for cell in _FILLED_CELL.finditer(sheet):
        filled, rows, last = filled + 1, max(rows, int(cell[2])), max(last, cell[1].rjust(3))
    columns = sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(last.strip())))
    if rows * columns > _MOST_EMPTY_CELLS + 100 * filled:
        raise BrokenInput(f"a sheet is nearly empty, but reaches to {last.decode().strip()}{rows}: delete stray cells")


def _require(module: str, what: str) -> None:
    if not find_spec(module):
        raise BrokenInput(f"{what} needs an extra: {how_to_install('tables')}")


def _in_microseconds(column: Any) -> Any:
    """pandas writes nanoseconds, which Python's dates cannot hold."""
    import pyarrow as arrow

    is_time = arrow.types.is_timestamp(column.type) and column.type.unit == "ns"
    return column.cast(arrow.timestamp("us", column.type.tz), safe=False) if is_time else column


def _field(name: str, value: object, is_export: bool) -> tuple[str, object]:
    value = _as_json(value)
    if isinstance(value, str) and usual_part(name) == "metadata":
        return name, cell_value(name, value, is_export)
    return name, value


def _as_json(value: object) -> object:
    match value:
        case date() | time():
            return value.isoformat()
        case float() if not math.isfinite(value):
            return None
        case Decimal():
            return str(value)
        case bytes():
            # Some writers do not mark their strings as such. Other bytes, such as pictures, stay bytes.
            text = value.decode(errors="replace")
            return value if "\ufffd" in text else text
        case dict():
            return {str(key): _as_json(item) for key, item in value.items()}
        case list() | tuple():
            return list(map(_as_json, value))
    return value


def _cell_text(cell: object) -> str:
    """A cell as it would stand in CSV."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell)) if abs(cell) < _LARGEST_WHOLE else f"{cell:.14E}"
    return cell.isoformat() if isinstance(cell, date | time) else str(cell).strip()


def _sheet_records(rows: list[list[str]], named: Mapping[str, str]) -> list[InputRecord] | str:
    known = [known_parts(row, named) for row in islice(rows, HEAD_LINES)]
    if not any(known):
        first = next((row for row in rows if any(row)), [])
        return f"it has no title or text column (see --title-field and --text-field). It begins {first[:30]!s:.200}"
    # A single known name may be a title above the header, such as "Summary".
    top = next((place for place, count in enumerate(known) if count > 1), None)
    top = known.index(1) if top is None else top
    below = enumerate(rows[top + 1 :], top + 2)
    return [InputRecord(line, record_of_row(row, rows[top])) for line, row in below if any(row) and row != rows[top]]
