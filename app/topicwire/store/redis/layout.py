"""The stored format: which keys a stream has, and how things are named in them."""

import struct
from functools import lru_cache
from typing import NamedTuple

FORMAT_VERSION = 3

STREAM_NAMES = "topicwire:streams"  # sorted set: each name with its mark, which is about the time of its last write
API_KEYS = "topicwire:keys"  # hash: id -> what a key allows, and its hash
PAIRING = "topicwire:database"  # hash: the mark that the database has too
DELETED_STREAMS = "topicwire:deleted"  # hash: their epochs
LAST_KNOWN_TIME = "topicwire:time"  # hash: see `LastKnown`
BUSY_HOST = "topicwire:host:{}"  # by a hash of its name: it expires when a publisher may be asked again
QUEUE_NAME = "topicwire:queue"
OUTBOUND_QUEUE_NAME = "topicwire:outbound"

SORTABLE_LENGTH = 16
# The hashes that the database keeps a copy of: see setup.py.
SETUP_PARTS = ("meta", "watches", "watched", "feeds", "feed_items", "webhooks", "schedules")


class Keys(NamedTuple):
    """Every lasting key of a stream. The set is fixed, so each script can declare them all and deletion misses none."""

    meta: str  # hash: format, epoch, settings, clock, the journal's head
    lock: str
    turn: str  # who gets the lock next
    journal: str  # stream: the detector's effects, each linked to the one before
    outbox: str  # stream: each commit's changeset, until the database has it
    unsaved: str  # hash: part/name -> the version of an entry of the set-up that the database lacks
    snapshot: str  # hash: a saved detector, as segments and their table of contents
    fingerprints: str  # hash: digest -> a hash of the document's fields; empty for an erased one
    unencoded: str  # index: the digests of documents that missed their vectors while the encoder was away
    events: str  # stream
    watches: str  # hash: id -> record
    watch_ids: str  # index: all/id
    watched: str  # hash: topic or digest -> the watches that it matches, and those that have told of it
    jobs: str  # hash: id -> record
    job_ends: str  # sorted set: jobs by the time finished, or infinity
    feeds: str  # hash: id -> record
    feeds_due: str  # sorted set: feeds by the time of their next poll
    feed_items: str  # hash: id -> hashes of the items that it had when last read
    webhooks: str  # hash: id -> record, with its secret and its cursor
    retries: str  # index: webhook/time due, event, attempts
    deliveries: str  # index: webhook/time, attempt
    told: str  # index: webhook/topic/topic, event; for webhooks with `min_sources`
    schedules: str  # hash: id -> record
    analyses: str  # index: all/id
    results: str  # hash: analysis/piece -> a chunk of its result, its rare words, or the table of contents


def stream_key(stream: str, part: str) -> str:
    """The braces keep all of a stream's keys in one slot of a cluster."""
    return f"topicwire:{{{stream}}}:{part}"


@lru_cache(maxsize=1024)
def keys_of(stream: str) -> Keys:
    return Keys(*(stream_key(stream, part) for part in Keys._fields))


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
