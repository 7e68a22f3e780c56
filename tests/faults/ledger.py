"""What clients sent and were told, and what the service showed at the end."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

# Minutes between documents: one replay's nights go to workers, and the other's run inside a commit.
REPLAYS = {"dense": 8, "sparse": 40}
LIVE = "live"
STREAMS = (*REPLAYS, LIVE)
# No update changes a document's source.
WATCHED_SOURCE = "outlet-1"


@dataclass
class Ledger:
    """One stream, as its clients knew it."""

    sent: dict = field(default_factory=dict)  # id -> record, in its latest version
    replaced: dict = field(default_factory=lambda: defaultdict(list))  # id -> its earlier versions
    timed_out: set = field(default_factory=set)  # ids in a request that may have been carried out after a later one
    answers: dict = field(default_factory=lambda: defaultdict(list))  # id -> (status, assignment), as acknowledged
    erasing: set = field(default_factory=set)
    erased: set = field(default_factory=set)
    watches: list = field(default_factory=list)  # as they were saved
    jobs: set = field(default_factory=set)
    heard: list = field(default_factory=list)  # by a live subscriber
    statuses: Counter = field(default_factory=Counter)
    # What was in the writes that Redis lost: documents' digests, jobs' ids and events' positions.
    cut: set = field(default_factory=set)


@dataclass
class Evidence:
    """One stream, once all is quiet."""

    stream: dict
    documents: list
    topics: list
    members: dict  # topic id -> document ids
    found: list  # all that search finds
    found_topics: list
    events: list
    updates: list  # the events `document.updated`, which `events` leaves out
    unfinished: list  # jobs, and any night that is still due
    copies: dict  # whose -> saved detector
    shelved: Counter  # how many documents and topics have left Redis


class Deletion(NamedTuple):
    stream: str
    batch_status: int | str


@dataclass
class DeletionLedger:
    """The streams that were deleted during a batch."""

    statuses: Counter
    deletions: list = field(default_factory=list)
    cut: set = field(default_factory=set)  # the streams that are named in the writes that Redis lost


def marker(id, version):
    """A word that only this version of this document has, and that stemming leaves whole.

    >>> marker("d120", 1)
    'zqcdbxcq'
    """
    return f"zq{id[1:]}x{version}q".translate(str.maketrans("0123456789", "bcdfghjklm"))


def markers_in(data):
    """
    >>> markers_in(b'["a zqcdbxcq", "zq"]')
    {'zqcdbxcq'}
    """
    return {word.decode() for word in re.findall(rb"zq[b-m]+x[b-m]+q", data)}
