"""Bytes as they arrive -> bytes to parse. Every step hands on what it has, so a pipe is read as it comes."""

import bz2
import lzma
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from io import BufferedIOBase, BufferedReader, RawIOBase
from itertools import chain
from typing import Any

from topicwire.domain.compression import zstd
from topicwire.sources.errors import BrokenInput

CHUNK_BYTES = 64 * 1024
# News shrinks to a third or a tenth. A bomb shrinks to a thousandth or less.
_MAX_RATIO = 100
_ALLOWANCE = 16 * 1024 * 1024
_LONGEST_SIGNATURE = 10
_PACKINGS: dict[str, tuple[bytes, Callable[[], Any]]] = {
    "gzip": (rb"\x1f", partial(zlib.decompressobj, zlib.MAX_WBITS | 16)),
    "bzip2": (rb"BZh[1-9](?:1AY&SY|\x17rE8P)", bz2.BZ2Decompressor),
    "xz": (rb"\xfd7zXZ", lzma.LZMADecompressor),
    "zstd": (rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18", zstd.ZstdDecompressor),
}


class Room:
    """How much one file may still unpack to. Its layers share it, or a gzip in a zip would multiply their ratios."""

    def __init__(self) -> None:
        self.left = _ALLOWANCE

    def earned_by(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        """The file's own bytes, which make room as they pass."""
        for chunk in chunks:
            self.left += len(chunk) * _MAX_RATIO
            yield chunk

    def take(self, size: int, packing: str) -> None:
        if size > self.left:
            self.left = 0
            raise BrokenInput(f"the {packing} data grows more than {_MAX_RATIO} times, which no news does")
        self.left -= size


def chunks_of(stream: BufferedIOBase) -> Iterator[bytes]:
    return iter(partial(stream.read1, CHUNK_BYTES), b"")


def with_start(chunks: Iterable[bytes]) -> tuple[bytes, Iterator[bytes]]:
    """Enough of the first bytes to tell a format by, and then all the bytes again. A pipe may give one at a time."""
    rest, start = iter(chunks), b""
    for chunk in rest:
        start += chunk
        if len(start) >= _LONGEST_SIGNATURE or b"\n" in start:
            break
    return start, chain([start], rest)


def unpacked(chunks: Iterable[bytes], room: Room) -> Iterator[bytes]:
    """The content, whether compressed or not."""
    start, whole = with_start(chunks)
    packing = next((name for name, (signature, _) in _PACKINGS.items() if re.match(signature, start)), None)
    yield from _decompressed(whole, packing, room) if packing else whole


def as_file(chunks: Iterable[bytes]) -> BufferedReader:
    return BufferedReader(_ChunkFile(chunks), CHUNK_BYTES)


def _decompressed(chunks: Iterable[bytes], packing: str, room: Room) -> Iterator[bytes]:
    """Compressed files may be joined end to end, with zeros between them."""
    new_member = _PACKINGS[packing][1]
    member = new_member()
    for packed in chunks:
        while packed := packed.lstrip(b"\0") if member.eof else packed:
            member = new_member() if member.eof else member
            try:
                content = member.decompress(packed, room.left + 1)
            except (zlib.error, OSError, lzma.LZMAError, zstd.ZstdError) as error:
                raise BrokenInput(f"the {packing} data is damaged: {error}") from None
            room.take(len(content), packing)
            yield content
            packed = member.unused_data
    if not member.eof:
        raise BrokenInput(f"the {packing} data is cut short")


class _ChunkFile(RawIOBase):
    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks = filter(None, chunks)
        self._left = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        left = self._left or memoryview(next(self._chunks, b""))
        count = min(len(buffer), len(left))
        buffer[:count], self._left = left[:count], left[count:]
        return count
