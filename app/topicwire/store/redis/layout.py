"""The stored format: which keys a stream has, and how things are named in them."""

import struct
from base64 import urlsafe_b64encode
from functools import lru_cache
from hashlib import blake2b, sha1
from typing import NamedTuple

FORMAT_VERSION = 3

STREAM_NAMES = "topicwire:streams"  # sorted set: each name with its mark, which is about the time of its last write
API_KEYS = "topicwire:keys"  # hash: id -> what a key allows, and its hash
LAST_KNOWN_TIME = "topicwire:time"  # hash: see `LastKnown`
QUEUE_NAME = "topicwire:queue"
OUTBOUND_QUEUE_NAME = "topicwire:outbound"

DIGEST_LENGTH = 22
SORTABLE_LENGTH = 16
VERSION_LENGTH = 14


class Keys(NamedTuple):
    """Every lasting key of a stream. The set is fixed, so each script can declare them all and deletion misses none."""

    meta: str  # hash: format, epoch, settings, clock, the journal's head
    lock: str
    turn: str  # who gets the lock next
    journal: str  # stream: the detector's effects, each linked to the one before
    changes: str  # stream: the documents and merges that each recent commit touched
    snapshot: str  # hash: a saved detector, in chunks
    older_snapshot: str
    answers: str  # hash: digest -> fingerprint and assignment; empty for a deleted document
    labels: str  # index: topic/hash, a label that answers point to
    updated: str  # hash: the digests of documents whose text has been replaced
    documents: str  # hash: digest -> all fields but the text
    texts: str  # hash: digest -> text
    shelved: str  # hash: digest -> the version of its record, and its topic once that is shelved too
    shelved_topics: str  # hash: survivor -> the version of its family's record
    arrivals: str  # sorted set: digests by the time received
    members: str  # index: topic/time, order, digest
    places: str  # hash: digest -> its entry in `members`
    trails: str  # hash: digest -> the topics that it was moved out of
    topics: str  # hash: id -> summary
    rankings: str  # index: status/sort/value, id
    ranks: str  # hash: id -> its entries in `rankings`
    survivors: str  # hash: merged id -> the topic that took it
    absorbed: str  # index: survivor/merged id
    storylines: str  # hash: see storylines.py
    storyline_index: str  # index: likewise
    events: str  # stream
    captions: str  # hash: topic/event type -> the event's label and headline
    watches: str  # hash: id -> record
    watch_ids: str  # index: all/id
    matches: str  # hash: digest -> the watches that it matches, and its id
    alerts: str  # index: what each watch has told, and what waits for more sources; see alerts.lua
    jobs: str  # hash: id -> record
    job_ends: str  # sorted set: jobs by the time finished, or infinity
    feeds: str  # hash: id -> record
    feeds_due: str  # sorted set: feeds by the time of their next poll
    feed_items: str  # hash: id -> hashes of the items that it had when last read
    webhooks: str  # hash: id -> record, with its secret and its cursor
    retries: str  # index: webhook/time due, event, attempts
    deliveries: str  # index: webhook/time, attempt
    analyses: str  # index: all/id
    results: str  # hash: analysis/piece -> a chunk of its result, its rare words, or the table of contents
    corrections: str  # sorted set: editors' merges and splits, by time


def stream_key(stream: str, part: str) -> str:
    """The braces keep all of a stream's keys in one slot of a cluster."""
    return f"topicwire:{{{stream}}}:{part}"


def deleted_key(stream: str) -> str:
    """A hash of the epochs of deleted streams of this name, until the archive has heard of each."""
    return stream_key(stream, "deleted")


@lru_cache(maxsize=1024)
def keys_of(stream: str) -> Keys:
    return Keys(*(stream_key(stream, part) for part in Keys._fields))


def digest(data: bytes) -> str:
    return urlsafe_b64encode(blake2b(data, digest_size=16).digest())[:DIGEST_LENGTH].decode()


def id_digest(document_id: str) -> str:
    """Stands for an id, which may be a long URL, in every index."""
    return digest(document_id.encode())


def is_version_of(version: str, record: bytes) -> bool:
    """Whether the checksum is right, as `records.lua` makes it."""
    return sha1(record, usedforsecurity=False).hexdigest().startswith(version[:-3])


def sortable(number: float) -> str:
    """Text that sorts as the number does.

    >>> sorted([2.5, -1.0, 0.0, -3.0, 1e12], key=sortable)
    [-3.0, -1.0, 0.0, 2.5, 1000000000000.0]
    """
    (bits,) = struct.unpack(">Q", struct.pack(">d", number))
    return f"{bits ^ (2**64 - 1 if bits >> 63 else 2**63):016x}"


def unsortable(text: str) -> float:
    """
    >>> [unsortable(sortable(number)) for number in (2.5, -1.0)]
    [2.5, -1.0]
    """
    bits = int(text, 16)
    return float(struct.unpack(">d", struct.pack(">Q", bits ^ (2**63 if bits >> 63 else 2**64 - 1)))[0])
