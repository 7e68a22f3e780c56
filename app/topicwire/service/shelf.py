"""A process's link to the archive's shelves: it lends records to the store's scripts, and takes copies of new ones."""

import asyncio
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from time import monotonic
from typing import TypeVar

from topicwire.archive.database import Database
from topicwire.archive.dialects.dialect import PATIENCE_SECONDS
from topicwire.archive.dialects.postgres import Postgres
from topicwire.archive.dialects.sqlite import Sqlite
from topicwire.archive.errors import ArchiveUnavailable
from topicwire.archive.shelves import Shelf, Shelves
from topicwire.domain.extras import how_to_install
from topicwire.domain.record import Stub
from topicwire.service.config import SQLITE_SCHEME
from topicwire.store.errors import ShelfUnavailable, UnusableStore
from topicwire.store.quotes import separate_labels
from topicwire.store.redis.connection import Store
from topicwire.store.redis.layout import is_version_of
from topicwire.store.shelf import ShelfState, raise_fence, read_records, read_shelf_state

T = TypeVar("T")

INCOMPLETE = (
    "the archive lacks documents or topics that stream {!r} has moved to it: "
    "give every process the same --database-url, or restore the archive from a later backup"
)
_LENDING_SECONDS = 2 * PATIENCE_SECONDS
# A writer may wait for a record while it holds a stream's lock. After a failure, loans are refused for this many
# times as long as it took, so a database that hangs holds up other posts for only a small share of the time.
_REST = 4


def open_database(url: str | None, data_dir: Path) -> Database:
    """It connects when first used."""
    if url is None or url.startswith(SQLITE_SCHEME):
        file = Path(url.removeprefix(SQLITE_SCHEME)) if url else data_dir / "archive" / "archive.sqlite"
        return Database(Sqlite(file))
    try:
        return Database(Postgres(url))
    except ImportError:
        raise UnusableStore(f"PostgreSQL needs its driver: {how_to_install('postgres')}") from None


class ShelfLink:
    """The store's `Lender`. It has its own connections and threads, so that slow searches take none from it."""

    def __init__(self, database_url: str | None, data_dir: Path) -> None:
        self.shelves = Shelves(open_database(database_url, data_dir))
        self._threads = ThreadPoolExecutor(8, "shelf")
        self._refusal, self._refuses_until = "", 0.0

    async def lend(self, stream: str, epoch: str, stubs: Collection[Stub]) -> dict[Stub, bytes]:
        found = await self._read(self.shelves.fetch, stream, epoch, stubs)
        if len(found) < len(stubs):
            raise ShelfUnavailable(INCOMPLETE.format(stream))
        if not all(is_version_of(record.version, record.data) for record in found.values() if record):
            raise ShelfUnavailable(f"the archive has a damaged record of stream {stream!r}: restore it from a backup")
        return {stub: record.data if record else b"" for stub, record in found.items()}

    async def ranked(
        self, stream: str, epoch: str, generation: int, groups: Collection[str], after: str | None, limit: int
    ) -> list[str]:
        own_generation, positions = await self._read(self.shelves.ranked, stream, epoch, groups, after, limit)
        if own_generation < generation:
            raise ShelfUnavailable(INCOMPLETE.format(stream))
        return positions

    async def open(self, store: Store, stream: str) -> tuple[ShelfState, Shelf]:
        """Call it before records are read. Redis must know of the shelf, or deleting the stream would not empty it."""
        state = await read_shelf_state(store, stream)
        shelf = await self.call(self.shelves.open, stream, state.epoch)
        if not state.fence:
            await separate_labels(store, stream)
            state = await raise_fence(store, state)
        return state, shelf

    async def copy(self, store: Store, stream: str, names: Sequence[str]) -> None:
        """Store the records of those digests and topics that are in Redis. They stay there too."""
        _, shelf = await self.open(store, stream)
        async for records in read_records(store, stream, names):
            await self.call(self.shelves.keep, shelf, records)

    async def call(self, function: Callable[..., T], *arguments: object) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._threads, function, *arguments)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self.shelves.close()

    async def _read(self, function: Callable[..., T], *arguments: object) -> T:
        if (began := monotonic()) >= self._refuses_until:
            try:
                async with asyncio.timeout(_LENDING_SECONDS):
                    return await self.call(function, *arguments)
            except (ArchiveUnavailable, TimeoutError) as error:
                self._refusal = str(error) or "the archive does not answer"
                self._refuses_until = monotonic() + _REST * (monotonic() - began)
        raise ShelfUnavailable(self._refusal)
