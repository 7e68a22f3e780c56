"""What a rebuild or a migration reads of a stream as a whole."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import orjson

from topicwire.archive.archive import Archive
from topicwire.archive.storylines import read_topic_ids, storylines_of
from topicwire.archive.topics import read_topics
from topicwire.archive.view import View
from topicwire.domain.topic import Topic
from topicwire.store.redis.connection import Argument
from topicwire.store.redis.layout import keys_of
from topicwire.store.repairs import Repair

_STRIDE = 1000
_DOCUMENTS = "FROM topicwire_documents WHERE stream_id = :stream"


class Inventory(NamedTuple):
    """Topics with their facts and whether they are live, and the positions of their documents in order of time."""

    topics: dict[str, tuple[Topic, dict[str, Any], bool]]
    positions: list[int]


def take_inventory(view: View, live_since: float) -> Inventory:
    """Of the topics that can still be joined, those whose counts are wrong, and all others in their storylines."""
    rows = view.rows(
        f"SELECT id, status, last_seen, documents, (SELECT count(*) {_DOCUMENTS} AND topic_id = t.id), "
        f"(SELECT max(time) {_DOCUMENTS} AND topic_id = t.id) "
        "FROM topicwire_topics t WHERE t.stream_id = :stream AND merged_into IS NULL"
    )
    live = {id for id, status, _, _, count, last in rows if count and (status == "active" or last >= live_since)}
    wrong = {id for id, _, _, stated, count, _ in rows if stated != count}
    ids = read_topic_ids(view, storylines_of(view, live | wrong))
    sql = "SELECT id, facts FROM topicwire_topics WHERE stream_id = :stream AND id IN :ids"
    facts = {id: orjson.loads(packed or b"{}") for id, packed in view.rows_among(sql, ids)}
    documents = sorted(map(tuple, view.rows_among(f"SELECT time, position {_DOCUMENTS} AND topic_id IN :ids", ids)))
    topics = {topic.id: (topic, facts[topic.id], topic.id in live) for topic in read_topics(view, ids)}
    return Inventory(topics, [position for _, position in documents])


def read_vectors(view: View, positions: Sequence[int]) -> dict[int, bytes]:
    sql = "SELECT position, vector FROM topicwire_contents WHERE stream_id = :stream AND position IN :ids"
    return {row[0]: row[1] for row in view.rows_among(sql, positions)}


def read_reference_vectors(view: View) -> bytes:
    return view.column("SELECT reference_vectors FROM topicwire_streams WHERE id = :stream")[0] or b""


def read_fingerprints(view: View, digests: Sequence[str]) -> dict[str, str]:
    """An erased document's is empty."""
    rows = view.rows_among(f"SELECT digest, fingerprint {_DOCUMENTS} AND digest IN :ids", digests)
    return {digest: fingerprint or "" for digest, fingerprint in rows}


def count_stored(view: View) -> int:
    return int(view.column(f"SELECT count(received_at) {_DOCUMENTS}")[0])


async def copy_fingerprints(archive: Archive, repair: Repair) -> list[Argument]:
    """Give Redis those of all documents. Returns the fields of its `meta` that count them."""
    key, after = keys_of(repair.stream).fingerprints, 0
    await repair.write([("UNLINK", key)])
    while rows := await archive.read_as_it_is(repair.stream, _fingerprints_after, after):
        await repair.write([("HSET", key, *chain.from_iterable((digest, one or "") for _, digest, one in rows))])
        after = rows[-1][0]
    return await archive.read_as_it_is(repair.stream, _counts)


def _fingerprints_after(view: View, position: int) -> Sequence[Any]:
    sql = f"SELECT position, digest, fingerprint {_DOCUMENTS} AND position > :after ORDER BY position LIMIT {_STRIDE}"
    return view.rows(sql, after=position)


def _counts(view: View) -> list[Argument]:
    ((count, first, last),) = view.rows(f"SELECT count(received_at), min(received_at), max(received_at) {_DOCUMENTS}")
    arrivals = ["first_arrival", first, "last_arrival", last] if count else []
    return ["document_count", count, "topic_count", view.stream.topics, *arrivals]
