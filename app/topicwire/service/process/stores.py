"""Opening Redis and the database from a process's configuration."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager
from pathlib import Path

from topicwire.archive.archive import Archive
from topicwire.archive.database import Database
from topicwire.archive.dialects.postgres import Postgres
from topicwire.archive.dialects.sqlite import Sqlite
from topicwire.domain.extras import how_to_install
from topicwire.migrations.shelves import check_shelves, upgrade_tables
from topicwire.service.config import SQLITE_SCHEME, ServerConfig
from topicwire.store.embedded.program import EmbeddedServerError
from topicwire.store.embedded.server import embedded_redis, server_folder, url_in
from topicwire.store.errors import StoreUnavailable, UnusableStore
from topicwire.store.redis.connection import Store


@contextmanager
def with_store(config: ServerConfig) -> Iterator[ServerConfig]:
    """The configuration with a Redis URL in it. Raises `UnusableStore` if the embedded server cannot start."""
    with ExitStack() as stack:
        try:
            url = config.redis_url or stack.enter_context(embedded_redis(config.data_dir))
        except EmbeddedServerError as error:
            raise UnusableStore(str(error)) from None
        yield config.model_copy(update={"redis_url": url})


@contextmanager
def running_store(config: ServerConfig) -> Iterator[ServerConfig]:
    """Like `with_store`, for a command that may run beside the service, and then uses its embedded server."""
    is_running = config.redis_url is None and asyncio.run(_answers(url_in(config.data_dir)))
    with with_store(config.model_copy(update={"redis_url": url_in(config.data_dir)}) if is_running else config) as own:
        yield own


def open_database(url: str | None, data_dir: Path) -> Database:
    """It connects when first used."""
    if url is None or url.startswith(SQLITE_SCHEME):
        file = Path(url.removeprefix(SQLITE_SCHEME)) if url else data_dir / "archive" / "archive.sqlite"
        return Database(Sqlite(file), upgrade_tables)
    try:
        return Database(Postgres(url), upgrade_tables)
    except ImportError:
        raise UnusableStore(f"PostgreSQL needs its driver: {how_to_install('postgres')}") from None


def open_archive(redis_url: str, database_url: str | None, data_dir: Path) -> Archive:
    """Close it, and then its `store`."""
    database = open_database(database_url, data_dir)
    store = Store(redis_url, server_folder(data_dir) if redis_url == url_in(data_dir) else None)
    return Archive(store, database, check_shelves)


@asynccontextmanager
async def opened_archive(config: ServerConfig) -> AsyncIterator[Archive]:
    archive = open_archive(str(config.redis_url), config.database_url, config.data_dir)
    try:
        yield archive
    finally:
        await archive.close()
        await archive.store.close()


async def _answers(url: str) -> bool:
    store = Store(url)
    try:
        return bool(await store.call("PING"))
    except StoreUnavailable:
        return False
    finally:
        await store.close()
