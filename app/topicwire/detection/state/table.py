"""A table of objects, most of which are kept as bytes.

As Python objects, a topic with its dictionaries takes over 2 KB, and a million members take many seconds to copy or to
load. But at any time only a few thousand are in use. So each item is kept *packed*, as MessagePack, and is unpacked
when it is asked for. It then stays an object, which may be changed, until it has not been used for a while. A copy of
the table shares the packed bytes, and a snapshot holds them as they are.

Do not keep an item from one effect to the next: once it has been put away, a change to it is lost.
"""

from array import array
from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from itertools import compress, islice
from typing import Any, ClassVar, Generic, Protocol, Self, TypeVar

import numpy as np
from msgspec import msgpack
from numpy.typing import NDArray
from xxhash import xxh32_intdigest

from topicwire.text.compiled import compiled

Arrays = Mapping[str, NDArray[Any]]
NamedArrays = Iterator[tuple[str, NDArray[Any]]]

# Marks are bits. An item that has `PINNED` stays an object, since others point into it. A kind may add marks from 4 up.
_PRESENT, PINNED = 1, 2
_END = -1
_PAGE_ITEMS = 2048
_pack = msgpack.Encoder(enc_hook=lambda numbers: numbers.tolist()).encode


class _HasId(Protocol):
    id: str


Item = TypeVar("Item", bound=_HasId)


class Table(Generic[Item]):
    """Items by number, which can also be found by id. Numbers with one hash of an id are chained, newest first."""

    # An item is packed once this many others have been used since, or at most twice as many.
    IN_USE: ClassVar[int] = 4096
    _decoder: ClassVar[msgpack.Decoder[Any]]

    def __init__(self) -> None:
        self._recent: dict[int, Item] = {}
        self._earlier: dict[int, Item] = {}
        # The numbers of some recent items, by id.
        self._found: dict[str, int] = {}
        # By number. While an item is an object, its bytes and its marks may be out of date.
        self._packed: list[bytes] = []
        self._marks = bytearray()
        self._hashes = array("I")
        self._chain_again()

    def at(self, number: int) -> Item | None:
        item = self._recent.get(number)
        if item is None and 0 <= number < len(self._marks) and self._marks[number]:
            item = self._recent[number] = self._earlier.pop(number, None) or self._item_in(self._packed[number])
        return item

    def number_of(self, id: str) -> int | None:
        if (number := self._found.get(id)) is not None:
            return number
        wanted = _hash(id)
        number = self._first[wanted % len(self._first)]
        while number != _END:
            if self._hashes[number] == wanted and (item := self.at(number)) and item.id == id:
                self._found[id] = number
                return number
            number = self._next[number]
        return None

    def put(self, number: int, item: Item | None) -> None:
        """The number is an old one, or the next. None empties it."""
        if number == len(self._packed):
            self._packed.append(b"")
            self._marks.append(0)
            self._hashes.append(0)
            self._next.append(_END)
            if number > len(self._first):
                self._chain_again()
        elif self._marks[number]:
            self._remove(number)
        if item:
            self._recent[number], self._marks[number], self._hashes[number] = item, _PRESENT, _hash(item.id)
            self._found[item.id], bucket = number, self._hashes[number] % len(self._first)
            self._next[number], self._first[bucket] = self._first[bucket], number

    def numbers(self, mark: int = _PRESENT) -> NDArray[np.int64]:
        """Of the items with a mark, rising. It unpacks none."""
        if mark != _PRESENT:
            for number, item in (self._earlier | self._recent).items():
                self._marks[number] = _PRESENT | self.marks_of(item)
        return np.flatnonzero(np.array(self._marks, np.uint8) & mark)

    def marks_of(self, item: Item) -> int:
        """Marks let a search for a few items leave the others packed."""
        return 0

    def put_away(self) -> None:
        """Pack the items that have not been used lately, if there are many. It is cheap to call often."""
        if len(self._recent) > self.IN_USE:
            self._pack_all(self._earlier)
            pinned = {number: item for number, item in self._earlier.items() if self._marks[number] & PINNED}
            self._recent, self._earlier, self._found = {}, self._recent | pinned, {}

    def __deepcopy__(self, _: object) -> Self:
        self._pack_all(self._earlier | self._recent)
        twin = copy(self)
        twin._recent, twin._earlier, twin._found = {}, {}, {}
        vars(twin).update({name: copy(part) for name, part in vars(twin).items()})
        return twin

    def as_arrays(self, name: str) -> NamedArrays:
        self._pack_all(self._earlier | self._recent)
        yield f"{name}/marks", np.array(self._marks, np.uint8)
        yield f"{name}/hashes", np.array(self._hashes, np.uint32)
        yield from as_pages(name, self._packed)

    def restore(self, name: str, arrays: Arrays) -> None:
        self._marks = bytearray(arrays[f"{name}/marks"].tobytes())
        self._hashes = array("I", arrays[f"{name}/hashes"].tobytes())
        for page in pages_in(arrays, name):
            self._packed += page
        self._chain_again()

    def _keep_only(self, is_kept: NDArray[np.bool_]) -> None:
        """Close the gaps, which gives the items new numbers."""
        new_numbers = np.cumsum(is_kept) - 1
        self._recent, self._earlier = (
            {int(new_numbers[number]): item for number, item in items.items() if is_kept[number]}
            for items in (self._recent, self._earlier)
        )
        self._packed, self._found = list(compress(self._packed, is_kept.tolist())), {}
        self._marks = bytearray(np.array(self._marks, np.uint8)[is_kept].tobytes())
        self._hashes = array("I", np.array(self._hashes, np.uint32)[is_kept].tobytes())
        self._chain_again()

    def _bytes_of(self, item: Item) -> bytes:
        return _pack(item)

    def _item_in(self, packed: bytes) -> Item:
        item: Item = self._decoder.decode(packed)
        return item

    def _pack_all(self, items: dict[int, Item]) -> None:
        for number, item in items.items():
            self._packed[number], self._marks[number] = self._bytes_of(item), _PRESENT | self.marks_of(item)

    def _remove(self, number: int) -> None:
        links, place = self._first, self._hashes[number] % len(self._first)
        while links[place] != number:
            links, place = self._next, links[place]
        links[place] = self._next[number]
        if item := self._recent.pop(number, None) or self._earlier.pop(number, None):
            self._found.pop(item.id, None)
        self._packed[number], self._marks[number], self._hashes[number] = b"", 0, 0

    def _chain_again(self) -> None:
        self._first = array("i", [_END]) * (2 * len(self._packed) + 61)
        self._next = array("i", [_END]) * len(self._packed)
        _chain(*map(np.asarray, (self._first, self._next, self._hashes, self._marks)))


class Register(Table[Item], Mapping[int, Item]):
    """A table that gives out its own numbers, and uses them again. It lists its items in the order of their coming."""

    def __init__(self) -> None:
        super().__init__()
        self.free_numbers: list[int] = []
        self._serials = array("q")
        self._last_serial = 0

    def __getitem__(self, number: int) -> Item:
        if item := self._recent.get(number) or self.at(number):
            return item
        raise KeyError(number)

    def __iter__(self) -> Iterator[int]:
        return iter(self._in_order(_PRESENT))

    def __len__(self) -> int:
        return len(self._packed) - len(self.free_numbers)

    def marked(self, mark: int) -> Iterator[Item]:
        return map(self.__getitem__, self._in_order(mark))

    @property
    def next_number(self) -> int:
        return self.free_numbers[-1] if self.free_numbers else len(self._packed)

    def add(self, item: Item) -> None:
        """It gets `next_number`."""
        number, self._last_serial = self.next_number, self._last_serial + 1
        if self.free_numbers:
            self._serials[self.free_numbers.pop()] = self._last_serial
        else:
            self._serials.append(self._last_serial)
        self.put(number, item)

    def free(self, number: int) -> None:
        self.put(number, None)
        self.free_numbers.append(number)

    def fill(self, items: dict[int, Item], free_numbers: list[int]) -> None:
        """Give an empty register items that have their numbers already."""
        self.free_numbers = list(free_numbers)
        for number in range(len(items) + len(free_numbers)):
            self.put(number, items.get(number))
            self._serials.append(0)
        for self._last_serial, number in enumerate(items, 1):
            self._serials[number] = self._last_serial

    def as_arrays(self, name: str) -> NamedArrays:
        yield f"{name}/free", np.array(self.free_numbers, np.int32)
        yield f"{name}/serials", np.array(self._serials, np.int64)
        yield from super().as_arrays(name)

    def restore(self, name: str, arrays: Arrays) -> None:
        super().restore(name, arrays)
        self.free_numbers, serials = arrays[f"{name}/free"].tolist(), arrays[f"{name}/serials"]
        self._serials, self._last_serial = array("q", serials.tobytes()), int(serials.max(initial=0))

    def _in_order(self, mark: int) -> list[int]:
        numbers = self.numbers(mark)
        in_order: list[int] = numbers[np.argsort(np.array(self._serials, np.int64)[numbers])].tolist()
        return in_order


class ById(Mapping[str, Item]):
    """A register's items by id."""

    def __init__(self, register: Register[Item]) -> None:
        self._register = register

    def __getitem__(self, id: str) -> Item:
        if item := self.get(id):
            return item
        raise KeyError(id)

    def get(self, id: str) -> Item | None:  # type: ignore[override]
        number = self._register.number_of(id)
        return None if number is None else self._register.at(number)

    def __contains__(self, id: object) -> bool:
        return isinstance(id, str) and self._register.number_of(id) is not None

    def __iter__(self) -> Iterator[str]:
        return (item.id for item in self._register.values())

    def __len__(self) -> int:
        return len(self._register)


def as_pages(name: str, values: Iterable[object]) -> NamedArrays:
    """A long list as short arrays of bytes. Other threads can run between two, and most stay the same over time."""
    rest, number = iter(values), 0
    while page := list(islice(rest, _PAGE_ITEMS)):
        yield f"{name}/{number}", np.frombuffer(_pack(page), np.uint8)
        number += 1


def pages_in(arrays: Arrays, name: str) -> Iterator[list[Any]]:
    number = 0
    while (page := arrays.get(f"{name}/{number}")) is not None:
        yield msgpack.decode(page.data)
        number += 1


def _hash(id: str) -> int:
    return xxh32_intdigest(id.encode("utf-8", "surrogatepass"))


@compiled
def _chain(
    first: NDArray[np.int32], next: NDArray[np.int32], hashes: NDArray[np.uint32], marks: NDArray[np.uint8]
) -> None:
    for number in range(len(hashes)):
        if marks[number]:
            bucket = hashes[number] % len(first)
            next[number], first[bucket] = first[bucket], number
