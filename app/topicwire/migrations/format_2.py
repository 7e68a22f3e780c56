"""Migrates a stream of format 1 or 2, which kept its documents and topics in Redis, to format 3.

The database gets them a part at a time, and notes how far it has come, so a migration that is cut short goes on from
there. Redis keeps all that it had until the last step. The engine's journal and snapshots open as they are.
"""

import logging
import math
from collections import defaultdict
from collections.abc import AsyncIterator
from datetime import UTC, datetime
from time import time
from typing import Any, NamedTuple

import orjson
import xxhash
from pydantic import TypeAdapter

from topicwire.archive.apply import apply_changes
from topicwire.archive.archive import Archive
from topicwire.archive.changeset import Answer, Changeset, Content, Summary
from topicwire.archive.database import note_erasure
from topicwire.archive.inventory import copy_fingerprints, count_stored
from topicwire.archive.regrouping import empty_topic
from topicwire.archive.setup import save_entries
from topicwire.archive.streams import open_stream
from topicwire.archive.view import StreamRow, View
from topicwire.domain.digests import DIGEST_LENGTH, erased_id, id_digest
from topicwire.domain.old_formats import stored_settings, stored_weights
from topicwire.domain.topic import Topic
from topicwire.migrations.engine import load_engine, save_facts_and_vectors
from topicwire.migrations.events import copy_events
from topicwire.migrations.formats import is_of_older_format
from topicwire.migrations.shelves import MIGRATING, VERSION_LENGTH, ShelfLacks, read_erasures, read_records
from topicwire.migrations.webhooks import chats_with_their_types
from topicwire.store.redis.connection import Command
from topicwire.store.redis.layout import FORMAT_VERSION, SORTABLE_LENGTH, keys_of, stream_key, unsortable
from topicwire.store.redis.pages import Json, read_fields, scan_hash
from topicwire.store.repairs import Progress, Repair
from topicwire.store.setup import scan_setup
from topicwire.store.streams import read_meta

logger = logging.getLogger(__name__)

_STRIDE = 200
_LABEL_NAME_LENGTH = 12
_CAPTIONS = ("topic.created", "topic.confirmed")
_TOPIC_AND_HEAT = TypeAdapter(tuple[Topic, float | None])
_OLD_PARTS = (
    *("changes", "answers", "labels", "updated", "documents", "texts", "shelved", "shelved_topics", "arrivals"),
    *("members", "places", "trails", "topics", "rankings", "ranks", "survivors", "absorbed", "captions"),
    *("matches", "alerts", "corrections", "older_snapshot"),
)
_TOPIC_IDS = "SELECT id FROM topicwire_topics WHERE stream_id = :stream"
_LOST_TOPICS = (
    f"SELECT topic_id FROM topicwire_documents WHERE stream_id = :stream AND topic_id IS NOT NULL EXCEPT {_TOPIC_IDS}"
)
_OLD_META = ("migrating", "labels_cursor", "shelf_generation", "shelf_fence", "shelved_ranks", "expired_before")


class _ShelvedTopic(NamedTuple):
    """A record of a finished topic has one of these for it, and one for each that was merged into it."""

    id: str
    summary: str
    ranks: list[str]
    members: list[str]
    labels: list[str]
    captions: list[str | bool]
    alerts: list[str]
    matches: list[tuple[str, str]]


async def migrate(archive: Archive, repair: Repair, accepts_loss: bool) -> None:
    meta = await read_meta(repair.store, repair.stream)
    if is_of_older_format(meta):
        await _Migration(archive, repair, meta, accepts_loss).make()
    else:  # Another process has just made it.
        await repair.finish()


class _Migration:
    def __init__(self, archive: Archive, repair: Repair, meta: dict[str, bytes], accepts_loss: bool) -> None:
        self._archive, self._repair, self._meta, self._accepts_loss = archive, repair, meta, accepts_loss
        self._store, self._stream, self._epoch = repair.store, repair.stream, meta["epoch"].decode()
        self._keys = keys_of(repair.stream)
        self._survivors: dict[str, str] = {}
        self._erased: set[str] = set()
        # What shelved topics have of their documents and of watches.
        self._times: dict[str, float] = {}
        self._alerts: list[str] = []
        self._matches: dict[str, str] = {}

    async def make(self) -> None:
        repair, keys = self._repair, self._keys
        # From now on, older releases refuse the stream.
        await repair.write([("HSET", keys.meta, "format", FORMAT_VERSION, "migrating", 1)])
        if not (row := await self._archive.database.call(self._open)):  # The database knows that it was deleted.
            await repair.finish(("UNLINK", *keys, *map(self._key, _OLD_PARTS)))
            return
        ((position, _),) = await self._store.call("XREVRANGE", keys.journal, "+", "-", "COUNT", 1)
        sequence = int(position.partition(b"-")[0])
        await repair.write([*self._settings(), *await chats_with_their_types(self._store, self._stream)])
        if row.token == MIGRATING:  # Otherwise the database has it all, and the shelf may be gone.
            await self._copy(row.sequence, sequence)
        counts, events = await copy_fingerprints(self._archive, repair), await copy_events(self._archive, repair)
        highest = [name for name in self._meta if name.startswith("highest_shelved:")]
        await repair.finish(
            *events,
            ("UNLINK", *map(self._key, _OLD_PARTS)),
            ("HDEL", keys.meta, *_OLD_META, *highest),
            ("HSET", keys.meta, "sequence", sequence, "outbox_trimmed", sequence, *counts),
        )
        logger.info("Stream %s is migrated to format %d", self._stream, FORMAT_VERSION)

    async def _copy(self, start: int, sequence: int) -> None:
        """`start` is the number of documents that an earlier attempt has copied."""
        progress, total = (
            Progress(logger, "Migrating", self._stream),
            await self._store.call("ZCARD", self._key("arrivals")),
        )
        progress.report(min(start, total), total)
        await self._read_erased()
        await self._copy_topics()
        for first in range(start, total, _STRIDE):
            progress.report(first, total)
            await self._copy_documents(first)
        logger.info("Migrating stream %s: its documents are copied, and its events come next", self._stream)
        await self._copy_watched()
        async for entries in scan_setup(self._store, self._stream):
            await self._archive.write(self._stream, save_entries, entries)
        await self._archive.write(self._stream, save_facts_and_vectors, await load_engine(self._store, self._stream))
        await self._archive.write(self._stream, self._end_copying, await self._the_rest(), sequence, total)

    def _key(self, part: str) -> str:
        return stream_key(self._stream, part)

    def _open(self) -> StreamRow | None:
        with (database := self._archive.database).writing() as connection:
            return open_stream(connection, database.dialect, self._stream, self._epoch, MIGRATING)

    async def _apply(self, changes: Changeset, **progress: int) -> None:
        def apply(view: View) -> None:
            if view.stream.token == MIGRATING:
                apply_changes(view, [changes], **progress)

        await self._archive.write(self._stream, apply)

    async def _records(self, stubs: dict[str, bytes]) -> dict[str, bytes]:
        records = await self._archive.read_as_it_is(
            self._stream, lambda view: read_records(view.connection, self._stream, self._epoch, stubs)
        )
        if lost := sorted(stubs.keys() - records.keys()):
            if not self._accepts_loss:
                raise ShelfLacks(self._stream)
            logger.warning("Stream %s has lost these topics or documents (id_digest): %s", self._stream, " ".join(lost))
        return records

    async def _members_of(self, part: str) -> AsyncIterator[list[str]]:
        start = 0
        while members := await self._store.call("ZRANGE", self._key(part), start, start + _STRIDE - 1):
            yield [member.decode() for member in members]
            start += _STRIDE

    async def _read_erased(self) -> None:
        async for answers in scan_hash(self._store, self._key("answers")):
            self._erased.update(digest for digest, answer in answers.items() if not answer)
        self._erased.update(
            await self._archive.read_as_it_is(
                self._stream, lambda view: read_erasures(view.connection, self._stream, self._epoch)
            )
        )

    async def _copy_topics(self) -> None:
        async for survivors in scan_hash(self._store, self._key("survivors")):
            self._survivors |= {id: survivor.decode() for id, survivor in survivors.items()}
        async for stubs in scan_hash(self._store, self._key("shelved_topics")):
            changes = Changeset()
            for record in filter(None, (await self._records(stubs)).values()):
                for topic in map(_ShelvedTopic._make, orjson.loads(record)):
                    self._take_shelved(topic, changes)
            await self._apply(changes)
        async for summaries in scan_hash(self._store, self._key("topics")):
            await self._apply(Changeset(topics={id: _summary(packed) for id, packed in summaries.items()}))
        async for captions in scan_hash(self._store, self._key("captions")):
            await self._apply(Changeset(quotes={key: words.decode() for key, words in captions.items()}))
        async for labels in self._members_of("labels"):
            await self._apply(Changeset(quotes=dict(map(_quote, labels))))

    def _take_shelved(self, topic: _ShelvedTopic, changes: Changeset) -> None:
        if topic.summary:
            changes.topics[topic.id] = _summary(topic.summary)
        changes.quotes |= dict(map(_quote, topic.labels))
        captions = zip(_CAPTIONS, topic.captions, strict=True)
        changes.quotes |= {f"{topic.id}/{kind}": words for kind, words in captions if isinstance(words, str)}
        self._times |= {place[-DIGEST_LENGTH:]: _time_of(place) for place in topic.members}
        self._alerts += topic.alerts
        self._matches |= dict(topic.matches)

    async def _copy_documents(self, first: int) -> None:
        """The next few, in the order of their arrival."""
        arrivals = await self._store.scores(self._key("arrivals"), first + _STRIDE - 1, first)
        digests, changes = [digest for digest in arrivals if digest not in self._erased], Changeset()
        names = ("documents", "texts", "answers", "places", "trails", "updated", "shelved")
        fields, texts, answers, places, trails, updated, stubs = [
            await read_fields(self._store, self._key(name), digests) for name in names
        ]
        for digest, record in (await self._records(stubs)).items():
            if record:
                _, answers[digest], fields[digest], texts[digest] = record.split(b"\n", 3)
        for digest in (digest for digest in digests if digest in fields):
            place, received_at = places.get(digest, b"").decode(), arrivals[digest]
            put_in = place.partition("/")[0] or stubs.get(digest, b"")[VERSION_LENGTH:].decode()
            moment = _time_of(place) if place else self._times.get(digest)
            fingerprint, answer = (
                answers[digest][:DIGEST_LENGTH].decode(),
                orjson.loads(answers[digest][DIGEST_LENGTH:]),
            )
            changes.contents[digest] = _content(
                fields[digest], texts.get(digest, b""), fingerprint, moment, received_at
            )
            changes.answers[digest] = self._answer(answer, received_at, changes)
            if answer["topic_id"] and put_in:
                path = self._path([*trails.get(digest, b"").decode().split("/"), put_in], answer["topic_id"])
                changes.moves += [(answer["id"], topic_id) for topic_id in path]
        changes.rewritten = list(updated)
        await self._apply(changes, sequence=first + _STRIDE)

    def _answer(self, answer: Json, received_at: float, changes: Changeset) -> Answer:
        """Format 1 had the label in the answer, and format 2 a list with its name. Neither had storylines."""
        topic_id, name = answer["topic_id"], None
        original = answer["duplicate_of"] and id_digest(answer["duplicate_of"])
        if isinstance(answer["label"], list):
            (name,) = answer["label"]
        elif topic_id:
            name = xxhash.xxh3_64_hexdigest(words := orjson.dumps({"label": answer["label"]}))
            changes.quotes[f"{topic_id}/{name}"] = words.decode()
        answer = answer | {"label": None, "storyline_id": topic_id}
        if original in self._erased:
            answer["duplicate_of"] = erased_id(original)
        return Answer(received_at, topic_id, name, original, orjson.dumps(answer).decode())

    def _path(self, topic_ids: list[str], first: str) -> list[str]:
        """The topics that a document has passed through after its first, up to the one that it is in."""
        path = list(filter(None, topic_ids))
        while survivor := self._survivors.get(path[-1]):
            path.append(survivor)
        return path[1:] if path[0] == first else path

    async def _copy_watched(self) -> None:
        """Entries were `told:NAME/WATCH`, `waiting:TOPIC/MARK DIGEST` and `raised:WATCH/POSITION TOPIC DIGEST`."""
        self._alerts += [entry async for entries in self._members_of("alerts") for entry in entries]
        async for matches in scan_hash(self._store, self._key("matches")):
            self._matches |= {digest: match.decode() for digest, match in matches.items()}
        records: dict[str, dict[str, Any]] = defaultdict(dict)
        for digest, match in self._matches.items():
            records[digest] = {"marks": match.partition("\n")[0].split()}
        raised = []
        for kind, name, rest in (entry.replace(":", "/", 1).split("/", 2) for entry in self._alerts):
            if kind == "raised":
                raised.append((rest.split()[0], name, rest.split()[2]))
            else:
                records[name].setdefault(kind, []).append(rest.split()[0])
        await self._repair.write(("HSET", self._keys.watched, name, orjson.dumps(one)) for name, one in records.items())
        alerts = [
            (watch_id, int(position.partition("-")[0]) / 1000, digest) for position, watch_id, digest in sorted(raised)
        ]
        await self._apply(Changeset(alerts=alerts))

    def _settings(self) -> list[Command]:
        settings = stored_settings(orjson.loads(self._meta["settings"]))
        weights, meta = stored_weights(orjson.loads(self._meta.get("weights", b"null"))), self._keys.meta
        kept: Command = ("HSET", meta, "weights", orjson.dumps(weights))
        return [
            ("HSET", meta, "settings", settings.model_dump_json()),
            kept if weights else ("HDEL", meta, "weights", "tuned_at"),
        ]

    async def _the_rest(self) -> Changeset:
        corrections = await self._store.scores(self._key("corrections"))
        clock = (float(self._meta["clock"]), self._meta.get("is_live") == b"1") if "clock" in self._meta else None
        removed = dict.fromkeys(sorted(self._erased), True)
        return Changeset(clock=clock, removed=removed, corrections=[(at, one) for one, at in corrections.items()])

    def _end_copying(self, view: View, rest: Changeset, sequence: int, total: int) -> None:
        if view.stream.token == MIGRATING:
            lost = set(view.column(_LOST_TOPICS))
            # A token that Redis does not have leads to a rebuild, which makes the topics again from their documents.
            token = self._meta["token"].decode() if count_stored(view) == total and not lost else "incomplete"
            lost |= {*self._survivors, *self._survivors.values()} - set(view.column(_TOPIC_IDS))
            then = datetime.fromisoformat(self._meta["created_at"].decode())
            rest.topics = {id: empty_topic(id, then, self._survivors.get(id)) for id in lost}
            apply_changes(view, [rest], sequence=sequence, token=token)
            note_erasure(view.connection, time())


def _summary(packed: str | bytes) -> Summary:
    topic, heat = _TOPIC_AND_HEAT.validate_json(packed)
    return Summary.of(topic, -math.inf if heat is None else heat)


def _quote(entry: str) -> tuple[str, str]:
    """An entry of `labels` is a topic, a name and the label as JSON."""
    end = entry.index("/") + 1 + _LABEL_NAME_LENGTH
    return entry[:end], f'{{"label":{entry[end:]}}}'


def _time_of(place: str) -> float:
    return unsortable(place.partition("/")[2][:SORTABLE_LENGTH])


def _content(packed: bytes, text: bytes, fingerprint: str, moment: float | None, received_at: float) -> Content:
    """Only a document with a topic had a time of its own."""
    fields = orjson.loads(packed)
    if moment is None:
        date = fields["published_at"]
        moment = min(datetime.fromisoformat(date).timestamp(), received_at) if date else received_at
    fields["counted_at"] = datetime.fromtimestamp(moment, UTC)
    return Content(moment, fingerprint, orjson.dumps(fields, option=orjson.OPT_UTC_Z).decode(), text.decode(), "")
