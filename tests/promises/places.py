"""Puts a record where a user would have it: in a data folder, in PostgreSQL, or in a backup."""

import asyncio
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from zipfile import ZipFile

import psycopg
from redis import Redis

from tests.promises.dumps import load
from topicwire.migrations.shelves import load_shelf
from topicwire.service.process.stores import open_database
from topicwire.store.embedded.server import embedded_redis
from topicwire.store.redis.backup import fetch_snapshot


@contextmanager
def in_place(stored, folder, database_url=None):
    """Gives the URL of the folder's running Redis."""
    if "sqlite" in stored:
        (folder / "archive").mkdir(parents=True)
        (folder / "archive" / "archive.sqlite").write_bytes(stored["sqlite"].encode("latin-1"))
    elif "postgres" in stored:
        with psycopg.connect(database_url, autocommit=True) as connection:
            connection.execute(stored["postgres"])
    elif "shelves" in stored:  # This record has its database only as a backup does.
        with closing(open_database(database_url, folder)) as database, database.writing() as connection:
            for lines in stored["shelves"]:
                load_shelf(connection, map(str.encode, lines))
    with embedded_redis(folder) as url:
        with Redis.from_url(url) as redis:
            load(redis, stored["commands"])
        yield url


def write_backup(stored, file):
    """With the release's own lines for the database, and a snapshot by the server that is installed here."""
    with TemporaryDirectory() as scratch, TemporaryFile() as snapshot, ZipFile(file, "w") as backup:
        with in_place({"commands": stored["commands"]}, Path(scratch)) as url:
            asyncio.run(fetch_snapshot(url, snapshot))
        snapshot.seek(0)
        backup.writestr("redis.rdb", snapshot.read())
        for number, lines in enumerate(stored.get("shelves", [])):
            backup.writestr(f"shelves/{number}.jsonl", "".join(f"{line.strip()}\n" for line in lines))
        if "database" in stored:
            backup.writestr("database.jsonl", "".join(stored["database"]))
    return file
