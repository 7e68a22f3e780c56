"""Zstandard, which is quick enough to use between a post and its answer."""

import sys

if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd

_MARK = b"\x28\xb5\x2f\xfd"
_WORTHWHILE_BYTES = 16 * 1024


def compressed(data: bytes, least: int = _WORTHWHILE_BYTES) -> bytes:
    """Small data stays as it is.

    >>> [(len(compressed(data)) < 100, expanded(compressed(data)) == data) for data in (b"a" * 999, b"a" * 99_999)]
    [(False, True), (True, True)]
    """
    return zstd.compress(data, 1) if len(data) >= least or data.startswith(_MARK) else data


def expanded(data: bytes) -> bytes:
    return zstd.decompress(data) if data.startswith(_MARK) else data
