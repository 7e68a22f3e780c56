"""Containers that kernels can use: a growing array of records, a hash table, and room to work in."""

import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray

from topicwire.text.compiled import compiled

Records = NDArray[np.void]
Places = NDArray[np.int32]

_per_thread = threading.local()


def scratch_places(slots: int) -> Places:
    """A zero for each term's slot, in which a kernel numbers the terms that it meets. It must restore the zeros.

    The array belongs to the thread and not to a stream, so reading a stream never writes to it.
    """
    places: Places | None = getattr(_per_thread, "places", None)
    if places is None or len(places) < slots:
        places = _per_thread.places = np.zeros(2 * slots, np.int32)
    return places


def grown(array: NDArray[Any], length: int) -> NDArray[Any]:
    """The array, with zeros added if it is shorter than `length`."""
    if len(array) >= length:
        return array
    return np.concatenate([array, np.zeros((length - len(array), *array.shape[1:]), array.dtype)])


class RecordArray:
    """`array` has room to spare, and its first `count` records are in use. Spare records are zero."""

    def __init__(self, dtype: np.dtype[Any]) -> None:
        self.array: Records = np.zeros(64, dtype)
        self.count = 0

    @property
    def used(self) -> Records:
        return self.array[: self.count]

    def reserve(self, more: int) -> None:
        if self.count + more > len(self.array):
            self.replace(self.used, spare=more)

    def add(self, more: int) -> int:
        """Take some spare records into use. Returns the place of the first."""
        self.reserve(more)
        self.count += more
        return self.count - more

    def extend(self, records: Records) -> None:
        self.reserve(len(records))
        # Copied as bytes: assigning records goes field by field, which is ten times slower.
        size = self.array.itemsize
        self.array.view(np.uint8)[self.count * size : (self.count + len(records)) * size] = records.view(np.uint8)
        self.count += len(records)

    def replace(self, records: Records, spare: int = 0) -> None:
        self.array = np.zeros(len(records) * 3 // 2 + spare + 64, self.array.dtype)
        self.count = 0
        self.extend(records)


ABSENT = -1
_CELL = np.dtype([("key", "<i8"), ("value", "<i4")])


class KeyTable:
    """Open addressing in one array. Keys are never 0, and only a rebuild removes them."""

    def __init__(self, keys: NDArray[np.int64] | None = None, values: NDArray[np.int32] | None = None) -> None:
        self.cells: Records = np.zeros(64, _CELL)
        self.count = 0
        if keys is not None and values is not None:
            self.put(keys, values)

    def get(self, keys: NDArray[np.int64]) -> NDArray[np.int32]:
        return _get(self.cells, np.ascontiguousarray(keys))

    def put(self, keys: NDArray[np.int64], values: NDArray[np.int32]) -> None:
        self.reserve(len(keys))
        self.count += _put(self.cells, np.array(keys, np.int64), np.array(values, np.int32))

    def put_all(self, keys: NDArray[np.int64], value: int) -> list[int]:
        """Give the keys one value. Returns those that the table had already."""
        self.reserve(len(keys))
        added, known = _put_all(self.cells, keys, value)
        self.count += added
        known_keys: list[int] = known.tolist()
        return known_keys

    def reserve(self, more: int) -> None:
        if 4 * (self.count + more) > 3 * len(self.cells):
            keys, values = self.items()
            self.cells = np.zeros(1 << (3 * (self.count + more) // 2).bit_length(), _CELL)
            _put(self.cells, keys, values)

    def items(self) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
        filled = self.cells["key"] != 0
        return self.cells["key"][filled], self.cells["value"][filled]


@compiled
def cell_of(cells: Records, key: int) -> int:
    """Where the key is, or the empty cell where it would go."""
    cell = (key ^ (key >> 32)) & (len(cells) - 1)
    while cells[cell]["key"] != 0 and cells[cell]["key"] != key:
        cell = (cell + 1) & (len(cells) - 1)
    return cell


@compiled
def _get(cells: Records, keys: NDArray[np.int64]) -> NDArray[np.int32]:
    values = np.empty(len(keys), np.int32)
    for i in range(len(keys)):
        cell = cells[cell_of(cells, keys[i])]
        values[i] = cell["value"] if cell["key"] != 0 else ABSENT
    return values


@compiled
def _put(cells: Records, keys: NDArray[np.int64], values: NDArray[np.int32]) -> int:
    added = 0
    for i in range(len(keys)):
        cell = cells[cell_of(cells, keys[i])]
        added += cell["key"] == 0
        cell["key"], cell["value"] = keys[i], values[i]
    return added


@compiled
def _put_all(cells: Records, keys: NDArray[np.int64], value: int) -> tuple[int, NDArray[np.int64]]:
    known, count = np.empty(len(keys), np.int64), 0
    for key in keys:
        known[count] = key
        count += cells[cell_of(cells, key)]["key"] != 0
    return _put(cells, keys, np.full(len(keys), value, np.int32)), known[:count]
