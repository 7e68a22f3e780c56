"""The words of a topic's past: the labels that answers were given, and the captions of its events."""

from typing import Literal, NamedTuple

import orjson

from topicwire.domain.event import Notice
from topicwire.store.events import CAPTION_FIELDS
from topicwire.store.redis.connection import Store
from topicwire.store.redis.layout import keys_of
from topicwire.store.redis.pages import all_rows
from topicwire.store.topics import read_family


class Quote(NamedTuple):
    """`name` is its entry in `labels`, or its field in `captions`."""

    kind: Literal["label", "caption"]
    name: bytes
    texts: list[str]


def caption_of(notice: Notice) -> Quote:
    field = f"{notice.data['topic_id']}/{notice.type}"
    return Quote("caption", field.encode(), [notice.data[name] for name in CAPTION_FIELDS if name in notice.data])


async def read_quotes(store: Store, stream: str, topic_id: str) -> list[Quote]:
    """Those of a topic and of all that were merged into it."""
    quotes = []
    for entries, captions in await all_rows(store, "read_quotes", stream, await read_family(store, stream, topic_id)):
        quotes += [Quote("label", entry, [orjson.loads(entry[entry.index(b'"') :])]) for entry in entries]
        quotes += [Quote("caption", field, list(orjson.loads(caption).values())) for field, caption in captions]
    return quotes


async def has_separate_labels(store: Store, stream: str) -> bool:
    return bool(await store.call("HGET", keys_of(stream).meta, "labels_cursor") == b"done")


async def separate_labels(store: Store, stream: str) -> None:
    """Make the labels in answers of format 1 quotes too. This reads a stream's answers once in its life."""
    while await store.run("separate_labels", stream):
        pass
