"""A Redis and a database that belong together hold the same random mark, their *pairing*."""

import secrets
from collections.abc import Awaitable, Callable

from sqlalchemy import select, update

from topicwire.archive.database import Database
from topicwire.archive.setup import read_keys, save_keys
from topicwire.archive.streams import list_names
from topicwire.archive.tables import ARCHIVE
from topicwire.store.errors import UnusableStore
from topicwire.store.pairing import read_pairing, set_pairing
from topicwire.store.redis.connection import Store
from topicwire.store.stream_keys import read_key_ids, read_packed_keys, restore_keys

_OTHER_DATABASE = (
    "this Redis belongs with another database: set --database-url or TOPICWIRE_DATABASE_URL as its other processes do "
    "(without it, the database is a file in --data-dir). If that database is lost for good, run `topicwire rebuild`"
)
_OTHER_REDIS = (
    "this database has data that Redis knows nothing of. If Redis has lost it, run `topicwire rebuild`. "
    "If the database belongs with another Redis, set --redis-url or --database-url to match"
)

Check = Callable[[Store, Database], Awaitable[None]]


class Pairing:
    """`check_first` may refuse a database before it is paired for the first time."""

    def __init__(self, store: Store, database: Database, check_first: Check) -> None:
        self._store, self._database, self._check_first = store, database, check_first
        self._known: str | None = None
        self._saved_keys: set[str] | None = None
        self.is_checked = False

    async def check(self) -> None:
        """Raises `UnusableStore` unless they belong together. Two that have no partner become a pair."""
        self.is_checked = False
        in_redis, (own, has_data) = await read_pairing(self._store), await self._database.call(self._read)
        if in_redis is None:
            if own and own == self._known:  # This process has seen the two together, so Redis has lost its data.
                await self._restore_keys()
            elif has_data and not await read_pairing(self._store):
                raise UnusableStore(_OTHER_REDIS)
            else:
                await self._check_first(self._store, self._database)
            await set_pairing(self._store, own := own or await self._database.call(self._mark, None))
            in_redis = await read_pairing(self._store)
        if own != in_redis:
            raise UnusableStore(_OTHER_DATABASE)
        self._known, self.is_checked = own, True

    async def read_own(self) -> str | None:
        """The database's mark."""
        return (await self._database.call(self._read))[0]

    async def renew(self) -> None:
        """Pair these two, whatever either had before. A Redis without a partner gets the database's keys."""
        if await read_pairing(self._store) is None:
            await self._restore_keys()
        own, _ = await self._database.call(self._read)
        await set_pairing(self._store, await self._database.call(self._mark, own), may_replace=True)

    async def save_keys(self) -> None:
        """Copy the keys for streams to the database, if they have changed."""
        if await read_key_ids(self._store) != self._saved_keys:
            keys = await read_packed_keys(self._store)
            await self.check()  # After reading: a Redis that has lost its keys must not take them from the database.
            if keys.keys() == await read_key_ids(self._store):
                await self._database.call(self._save_keys, keys)
                self._saved_keys = set(keys)

    async def _restore_keys(self) -> None:
        await restore_keys(self._store, await self._database.call(self._read_keys))

    def _read(self) -> tuple[str | None, bool]:
        with self._database.reading() as connection:
            return connection.scalar(select(ARCHIVE.c.pairing)), bool(list_names(connection) or read_keys(connection))

    def _mark(self, old: str | None) -> str:
        with self._database.writing() as connection:
            connection.execute(update(ARCHIVE).filter_by(pairing=old).values(pairing=secrets.token_hex(8)))
            return str(connection.scalar(select(ARCHIVE.c.pairing)))

    def _read_keys(self) -> dict[str, bytes]:
        with self._database.reading() as connection:
            return read_keys(connection)

    def _save_keys(self, keys: dict[str, bytes]) -> None:
        if keys != self._read_keys():
            with self._database.writing() as connection:
                self._database.dialect.lock_schema(connection)
                save_keys(connection, keys)
