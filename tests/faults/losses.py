"""What the faults took from the stores, and which of it the guarantees excuse.

A commit that Redis loses still counts if the database had it. A trigger notes every bookmark, so the rig knows which.
"""

import json
import sqlite3
from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass, field

from tests.faults.ledger import STREAMS, Excuses
from topicwire.archive.changeset import Changeset
from topicwire.domain.digests import erased_id
from topicwire.store.redis.layout import keys_of

_TRANSACTION = b"*1\r\n$5\r\nMULTI\r\n"
_TRIGGER = """
CREATE TABLE bookmarks (stream, token, is_deletion);
CREATE TRIGGER note_bookmark AFTER UPDATE OF token, name ON topicwire_streams
BEGIN INSERT INTO bookmarks VALUES (old.name, new.token, new.name IS NULL); END;
"""


@dataclass
class _Loss:
    """What Redis lost of one stream at one time."""

    is_total: bool = False
    commits: dict = field(default_factory=dict)  # sequence -> token, changeset
    events: list = field(default_factory=list)
    jobs: set = field(default_factory=set)


class Losses:
    """`deletions` are the streams whose deletion Redis lost."""

    def __init__(self, database):
        self._database, self._bookmarks, self._of_redis = database, set(), defaultdict(list)
        self._excuses, self.deletions = defaultdict(Excuses), set()
        with closing(sqlite3.connect(database, timeout=120)) as connection:
            connection.executescript(_TRIGGER)

    def note_cut(self, data, start):
        """Redis has lost its append-only file's `data` from `start` on, and so the whole transaction there."""
        losses = defaultdict(_Loss)
        for verb, key, *rest in _commands_after(data, start):
            stream, _, part = key.decode().removeprefix("topicwire:{").partition("}:")
            if (verb, part) == (b"XADD", "outbox"):
                _add_commit(losses[stream], rest[0], dict(zip(rest[1::2], rest[2::2], strict=True)))
            elif (verb, part) == (b"XADD", "events"):
                losses[stream].events.append(_event(rest[0], dict(zip(rest[1::2], rest[2::2], strict=True))))
            elif (verb, part) == (b"HSETNX", "jobs"):
                losses[stream].jobs.add(rest[0].decode())
            elif (verb, part) == (b"UNLINK", "meta"):
                self.deletions.add(stream)
        for stream, loss in losses.items():
            self._of_redis[stream].append(loss)

    def note_loss_of_all(self, redis):
        """Call it while Redis takes no writes, before it loses everything."""
        for stream, keys in zip(STREAMS, map(keys_of, STREAMS), strict=True):
            self._of_redis[stream].append(loss := _Loss(is_total=True))
            loss.events = [_event(*entry) for entry in redis.xrange(keys.events)]
            loss.jobs = {id.decode() for id in redis.zrangebyscore(keys.job_ends, "+inf", "+inf")}
            for entry in redis.xrange(keys.outbox):
                _add_commit(loss, *entry)
        self.deletions |= {stream for stream in sequences_in(self._database) if not redis.exists(keys_of(stream).meta)}

    def note_named(self, missing):
        """These are the documents that `topicwire rebuild` has printed."""
        for one in missing:
            excuses = self._excuses[one["stream"]]
            (excuses.updates if one["is_outdated"] else excuses.posts).add(one["id_digest"])

    def read_bookmarks(self):
        """Call it also before the database is replaced."""
        self._bookmarks |= set(_rows(self._database, "SELECT * FROM bookmarks"))

    def excuses(self):
        """By stream. Call it once, at the end: a commit may reach the database after Redis has lost it."""
        self.read_bookmarks()
        self.deletions -= {stream for stream, _, is_deletion in self._bookmarks if is_deletion}
        tokens = {token for _, token, _ in self._bookmarks}
        for stream in STREAMS:
            for loss in self._of_redis[stream]:
                _excuse(loss, tokens, self._excuses[stream])
        return self._excuses


def sequences_in(database):
    return dict(_rows(database, "SELECT name, sequence FROM topicwire_streams WHERE name IS NOT NULL"))


def _excuse(loss, stored_tokens, excuses):
    last_stored = max((sequence for sequence, (token, _) in loss.commits.items() if token in stored_tokens), default=0)
    gone = {sequence: changes for sequence, (_, changes) in loss.commits.items() if sequence > last_stored}
    for changes in gone.values():
        excuses.posts |= changes.answers.keys()
        excuses.updates |= changes.contents.keys() - changes.answers.keys()
        excuses.erasures |= changes.removed.keys()
    excuses.jobs |= loss.jobs
    excuses.gaps.append(loss.events)
    # A job's end names no commit, so it is known to count only if a later event does. A job that Redis has ends again.
    last = max((at for at, one in enumerate(loss.events) if one["commit"] and one["commit"] not in gone), default=-1)
    excuses.unlogged += [one for one in loss.events[: last + 1] if one["commit"] or loss.is_total]
    excuses.jobs |= {one["data"]["job_id"] for one in loss.events[last + 1 :] if loss.is_total and not one["commit"]}


def _rows(database, query):
    with closing(sqlite3.connect(database, timeout=120)) as connection:
        return connection.execute(query).fetchall()


def _add_commit(loss, id, fields):
    loss.commits[int(id.removesuffix(b"-0"))] = fields[b"token"].decode(), Changeset.unpack(fields[b"entry"])


def _event(position, fields):
    """Much as the API shows one whose documents are erased. Its id has no epoch."""
    data = json.loads(fields[b"data"])
    if "document" in data:
        data["document"] = {"id": erased_id(data["document"])}
    if "document_ids" in data:
        data["document_ids"] = [*map(erased_id, data["document_ids"])]
    return {"id": position.decode(), "type": fields[b"type"].decode(), "data": data, "commit": data.pop("at", [0])[0]}


def _commands_after(data, start):
    """Those that have a key, of the transactions that end after `start`."""
    at, commands, is_open = max(data.rfind(_TRANSACTION, 0, start), 0), [], False
    while (end := data.find(b"\r\n", at)) > 0:
        count, at, words = int(data[at + 1 : end]), end + 2, []
        while len(words) < count and (end := data.find(b"\r\n", at)) > 0:
            length = int(data[at + 1 : end])
            words.append(data[end + 2 : end + 2 + length])
            at = end + length + 4
        if len(words) < count or at > len(data):  # Redis was killed as it wrote, so no client has heard of this.
            return
        is_open = {b"MULTI": True, b"EXEC": False}.get(words[0].upper(), is_open)
        commands += [words] * (count > 1)
        if not is_open:
            yield from commands * (at > start)
            commands = []
