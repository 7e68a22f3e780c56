"""Stores as JSON. Redis's keys become plain commands, which any server loads: not all read the binary form."""

import sqlite3
from contextlib import closing
from itertools import chain

from topicwire.store.redis.layout import API_KEYS, PAIRING, STREAM_NAMES, stream_key


def dump(redis, stream):
    """In Latin-1, since JSON has no bytes."""
    keys = sorted([API_KEYS.encode(), PAIRING.encode(), STREAM_NAMES.encode(), *redis.keys(stream_key(stream, "*"))])
    commands = (command for key in keys if redis.ttl(key) == -1 for command in _commands(redis, key))
    return [[word.decode("latin-1") if isinstance(word, bytes) else word for word in command] for command in commands]


def contents(redis, stream):
    """For comparing. The order of a hash's fields means nothing."""
    return [
        (key, sorted(zip(rest[::2], rest[1::2], strict=True)) if name == "HSET" else rest)
        for name, key, *rest in dump(redis, stream)
    ]


def load(redis, commands):
    pipeline = redis.pipeline(transaction=False)
    for name, *words in commands:
        pipeline.execute_command(name, *(word.encode("latin-1") if isinstance(word, str) else word for word in words))
    pipeline.execute()


def read_sqlite(file):
    """The whole file, with what is still in its log, in Latin-1."""
    with closing(sqlite3.connect(file)) as connection:
        return connection.serialize().decode("latin-1")


def _commands(redis, key):
    match redis.type(key):
        case b"hash":
            return [["HSET", key, *chain(*redis.hgetall(key).items())]]
        case b"zset":
            return [["ZADD", key, repr(score), member] for member, score in redis.zrange(key, 0, -1, withscores=True)]
        case b"stream":
            return [["XADD", key, id, *chain(*fields.items())] for id, fields in redis.xrange(key)]
        case other:
            raise NotImplementedError(other)
