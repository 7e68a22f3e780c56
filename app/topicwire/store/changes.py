"""The change log, which the archive follows: for each commit, the documents and merges that it touched.

Like the journal, each entry names the token of the one before. So a reader notices a log that was trimmed past it,
restored from a backup, or begun again. Entries hold no words, and a reader fetches each document as it is now.
"""

from collections.abc import AsyncIterator
from typing import NamedTuple

from topicwire.store.journal import Position
from topicwire.store.redis.connection import Store
from topicwire.store.redis.layout import keys_of

# Of entries read at a time: about 500 documents in batches, or 100 that were posted singly.
_READ_BYTES = 12_000


class Changes(NamedTuple):
    """What changed up to `end`. `closed_topics` are not active. `head` is the stream's last commit."""

    digests: list[str]
    merged_topics: list[str]
    closed_topics: list[str]
    end: Position
    head: Position


async def read_head(store: Store, stream: str) -> Position:
    entry_id, token, *_ = await store.run("read_changes", stream, 0, "none", 0, "none", 0)
    return _position(entry_id, token)


async def read_changes(store: Store, stream: str, after: Position, seen: Position) -> Changes | None:
    """None if the log does not go on from `after`, or if the commit `seen` has been lost."""
    entry_id, token, continues, entries = await store.run("read_changes", stream, *after, *seen, _READ_BYTES)
    if not continues:
        return None
    digests, merged, closed = ([*dict.fromkeys(b" ".join(e[at] for e in entries).decode().split())] for at in (2, 3, 4))
    end = _position(*entries[-1][:2]) if entries else after
    return Changes(digests, merged, closed, end, _position(entry_id, token))


async def scan_merged_topics(store: Store, stream: str) -> AsyncIterator[list[str]]:
    cursor = None
    while cursor != 0:
        cursor, survivors = await store.call("HSCAN", keys_of(stream).survivors, cursor or 0, "COUNT", 200)
        yield [topic_id.decode() for topic_id in survivors]


def _position(entry_id: bytes, token: bytes) -> Position:
    return Position(int(entry_id.partition(b"-")[0]), token.decode())
