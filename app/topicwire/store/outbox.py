"""The outbox: what each commit has changed, until the database has it.

Like the journal, each entry names the token of the one before. So a database that is behind the outbox's start, or on
another history, is noticed.
"""

from collections.abc import AsyncIterator, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from topicwire.store import setup
from topicwire.store.journal import Entry, Position, entry_of
from topicwire.store.redis.connection import Store, as_dict
from topicwire.store.redis.layout import keys_of
from topicwire.store.redis.pages import scan_stream

_STRIDE = 16


class Unstored(NamedTuple):
    """What the database lacks. `commits` is None if the outbox does not go on from its bookmark.

    `trimmed` is the last commit that a database was known to have.
    """

    epoch: str
    trimmed: int
    commits: list[Entry] | None
    entries: list[setup.Entry]


async def follow_outbox(
    store: Store, stream: str, epoch: str, bookmark: Position, topic_count: int, saved: Sequence[setup.Entry] = ()
) -> Unstored:
    """Drops all up to the bookmark. `epoch` is empty for a stream that the database does not have."""
    versions = [word for entry in saved for word in (f"{entry.part}/{entry.name}", str(entry.version))]
    own_epoch, trimmed, commits, *rest = await store.run("follow", stream, epoch, *bookmark, topic_count, *versions)
    changed = [setup.Entry(part.decode(), name.decode(), int(at), value) for part, name, at, value in chain(*rest)]
    entries = None if commits is None else [entry_of(id, as_dict(fields)) for id, fields in commits]
    return Unstored(own_epoch.decode(), int(trimmed), entries, changed)


async def read_changesets(store: Store, stream: str, sequences: Iterable[int]) -> AsyncIterator[bytes]:
    """Those of some commits that are still here, the last first."""
    for sequence in sorted(set(sequences), reverse=True):
        found = await store.call("XRANGE", keys_of(stream).outbox, f"{sequence}-0", f"{sequence}-0")
        if not found:  # Earlier ones have gone too.
            return
        yield found[0][1][b"entry"]


async def scan_outbox(store: Store, stream: str) -> AsyncIterator[list[Entry]]:
    """Every commit, whatever the database has."""
    async for entries in scan_stream(store, keys_of(stream).outbox, _STRIDE):
        yield [entry_of(*entry) for entry in entries]
