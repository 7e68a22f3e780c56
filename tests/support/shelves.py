"""What the rounds of an API process would do to a stream in time, but now, and without the other tests' streams."""

from contextlib import suppress
from pathlib import Path

import psycopg

from topicwire.service.errors import NotFound


async def shelve_all(service, stream):
    await service.search.indexer.catch_up(stream, 600)
    service.shelves._looks.clear()
    await service.shelves.tend(stream)


async def audit(service, stream):
    """With a short `archive_purge_seconds`, stale records are marked, deleted, and purged from the files."""
    for _ in range(2):
        await service.shelves.tidy_absent(service.store.lender.shelves.all())
        with suppress(NotFound):
            await shelve_all(service, stream)
    while not await service.search.indexer.tidy():
        pass


def stored_bytes(database_url, postgres=None):
    """The contents of a database's files."""
    if postgres is None:
        file = Path(database_url.removeprefix("sqlite:///"))
        return b"".join(part.read_bytes() for part in file.parent.glob(f"{file.name}*"))
    with psycopg.connect(database_url, autocommit=True) as connection:
        connection.execute("CHECKPOINT")
        own = "SELECT pg_relation_filepath(oid) FROM pg_class WHERE oid >= 16384 AND relfilenode > 0"
        return b"".join((postgres.folder / "data" / path).read_bytes() for (path,) in connection.execute(own))
