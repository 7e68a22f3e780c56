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
class Excuses:
    """What the faults took from a stream. Documents are named by digest, and events by position."""

    # Redis lost these before the database had them, or `topicwire rebuild` has named them.
    posts: set = field(default_factory=set)
    updates: set = field(default_factory=set)
    erasures: set = field(default_factory=set)
    jobs: set = field(default_factory=set)
    gaps: list = field(default_factory=list)  # each time that Redis lost events, those events
    unlogged: list = field(default_factory=list)  # those of them whose commits count all the same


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
    stale: list = field(default_factory=list)  # its cursors that were called stale
    statuses: Counter = field(default_factory=Counter)
    excused: Excuses = field(default_factory=Excuses)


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


class Deletion(NamedTuple):
    stream: str
    batch_status: int | str


@dataclass
class DeletionLedger:
    """The streams that were deleted during a batch."""

    statuses: Counter
    deletions: list = field(default_factory=list)
    excused: set = field(default_factory=set)  # Redis lost their deletion before the database had it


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
