"""DataFrames of any library, and their rows as plain JSON values."""

import math
from collections.abc import Iterable, Mapping
from datetime import date, time, timedelta
from decimal import Decimal
from importlib.util import find_spec
from typing import Any, Literal, Protocol
from uuid import UUID

FrameLibrary = Literal["pandas", "polars", "pyarrow"]

_PLAIN = (str, int, bool, type(None))
_MISSING = ("NAType", "NaTType")


class Frame(Protocol):
    """A table of pandas, Polars or PyArrow."""

    @property
    def columns(self) -> Any: ...


def items_of(source: Frame | Iterable[Any]) -> Iterable[Any]:
    """The rows of a DataFrame. Anything else is returned as it is."""
    if not hasattr(type(source), "columns"):
        return source  # type: ignore[return-value]
    import narwhals  # slow to load, and seldom needed

    frame: Any = narwhals.from_native(_with_index_as_columns(source), pass_through=True)
    frame = frame.collect() if isinstance(frame, narwhals.LazyFrame) else frame
    rows: Iterable[Any] = frame.iter_rows(named=True) if isinstance(frame, narwhals.DataFrame) else frame
    return rows


def record_of(item: Any) -> dict[str, Any] | None:
    """A mapping, a row of pandas or a named tuple, with JSON's values. A string is a text. Anything else gives None.

    >>> record_of({"title": "Ferry aground", "text": float("nan"), "date": date(2026, 3, 2)})
    {'title': 'Ferry aground', 'text': None, 'date': '2026-03-02'}
    """
    if isinstance(item, str):
        return {"text": item}
    if hasattr(type(item), "_asdict"):
        item = item._asdict()
    return {str(name): plain(value) for name, value in item.items()} if hasattr(type(item), "items") else None


def plain(value: Any) -> Any:
    """A cell as a JSON value. NaN, NaT and NA are None. What JSON cannot hold stays, for its reader to refuse."""
    kind = type(value)
    if kind in _PLAIN:
        return value
    if kind.__name__ in _MISSING or (isinstance(value, float) and math.isnan(value)):
        return None
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, Mapping):
        return {name: plain(part) for name, part in value.items()}
    if isinstance(value, list | tuple):
        return [plain(part) for part in value]
    if kind.__name__ == "datetime64":
        return plain(value.astype("datetime64[us]").item())
    if hasattr(kind, "tolist") or hasattr(kind, "to_list"):
        return plain(value.tolist() if hasattr(kind, "tolist") else value.to_list())
    is_written_out = isinstance(value, Decimal | UUID | timedelta) or kind.__name__ in ("Period", "Interval")
    return str(value) if is_written_out else value


def frame_of(columns: Mapping[str, Any], library: FrameLibrary) -> Any:
    if library not in ("pandas", "polars", "pyarrow"):
        raise ValueError(f"library: expected pandas, polars or pyarrow, not {library!r}")
    if not find_spec(library):
        raise ImportError(f"this needs {library}: pip install {library}")
    import narwhals

    return narwhals.from_dict(columns, backend=library).to_native()


def _with_index_as_columns(frame: Any) -> Any:
    """In pandas the id or the date is often the index, which is no part of a row."""
    index = getattr(frame, "index", None)
    if index is None:
        return frame
    if names := [name for name in index.names if name is not None and name not in frame.columns]:
        return frame.reset_index(names)
    # Of the usual names for a date this one is tried late, so a column of dates is preferred.
    is_dates = index.dtype.kind == "M" and index.name is None and "timestamp" not in frame.columns
    return frame.reset_index(names="timestamp") if is_dates else frame
