"""Looks into the stores, past the service."""

import psycopg

from topicwire.archive.tables import STREAM_TABLES, terms_name
from topicwire.domain.compression import expanded


async def settle(service):
    """What the rounds of an API process would do in time. A short `archive_purge_seconds` makes it purge too."""
    while not await service.indexer.make_round():
        pass


def database_bytes(service, postgres=None):
    """The contents of the database's files."""
    if postgres is None:
        return b"".join(file.read_bytes() for file in (service.config.data_dir / "archive").iterdir())
    with psycopg.connect(service.config.database_url, autocommit=True) as connection:
        connection.execute("CHECKPOINT")
        own = "SELECT pg_relation_filepath(oid) FROM pg_class WHERE oid >= 16384 AND relfilenode > 0"
        return b"".join((postgres.folder / "data" / path).read_bytes() for (path,) in connection.execute(own))


async def places_with(service, redis, stream, *words):
    """The stream's keys in Redis and its tables that hold any of the words, once the outbox is empty."""
    await service.archive.catch_up(stream)
    readers = {
        b"hash": lambda key: _expanded(redis.hgetall(key)),
        b"stream": lambda key: [_expanded(fields) for _, fields in redis.xrange(key)],
        b"zset": lambda key: redis.zrange(key, 0, -1),
    }
    keys = redis.keys(f"topicwire:{{{stream}}}:*")
    contents = {key.decode().rpartition(":")[2]: readers[redis.type(key)](key) for key in keys}
    contents |= await service.archive.read(stream, _rows_by_table)
    return {place for place, values in contents.items() if any(word in repr(values).lower() for word in words)}


def _expanded(fields):
    return {name: expanded(value) for name, value in fields.items()}


def _rows_by_table(view):
    names = [table.name for table in STREAM_TABLES]
    found = {name: view.rows(f"SELECT * FROM {name} WHERE stream_id = :stream") for name in names}
    found["topicwire_terms"] = view.rows(f"SELECT * FROM {terms_name(view.stream.id)}")
    # A row's own `repr` cuts long values short.
    return {name.removeprefix("topicwire_"): [tuple(row) for row in rows] for name, rows in found.items()}


async def exported(service, stream, wanted=None):
    return [line.document async for page in await service.queries.export(stream, wanted) for line in page]
