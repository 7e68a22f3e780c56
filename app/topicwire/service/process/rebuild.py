"""Makes a stream's state in Redis again from the database, with the same ids.

It serves a lost Redis, a failover that has left the database ahead, and a database whose loss has been accepted.

1. What only Redis has is *salvaged* into the database: documents in the outbox, erasures, and changes to the set-up.
   An older database also gets the merges and moves that it lacks.
2. The documents of the topics that can still be joined are filed in a new engine.
3. The database gets the topics' summaries and a new bookmark. Redis gets the engine, the fingerprints and the set-up.

Each step can be made again, so a rebuild that is cut short begins anew. Events and jobs stay as Redis has them.
"""

import asyncio
import logging
import secrets
from collections.abc import Iterator, Sequence

import numpy as np
import orjson

from topicwire.archive.apply import apply_changes
from topicwire.archive.archive import Archive
from topicwire.archive.changeset import Changeset, vector_tag
from topicwire.archive.exports import branch_history
from topicwire.archive.filings import read_filings
from topicwire.archive.inventory import (
    Inventory,
    copy_fingerprints,
    read_reference_vectors,
    read_vectors,
    take_inventory,
)
from topicwire.archive.regrouping import empty_topic
from topicwire.archive.salvage import salvage
from topicwire.archive.setup import read_entries
from topicwire.archive.view import View, batches
from topicwire.detection.effects.kinds import Tuned
from topicwire.detection.journal import JournalledEngine
from topicwire.detection.refiling import KnownTopic, Refiled, forget_finished, refile
from topicwire.detection.snapshot import arrays_of
from topicwire.detection.state.stream import StreamState
from topicwire.domain.settings import StreamSettings
from topicwire.service.writing.transaction import add_news
from topicwire.store.journal import Position
from topicwire.store.redis.layout import FORMAT_VERSION, keys_of
from topicwire.store.repairs import Progress, Repair
from topicwire.store.setup import Entry, restoring
from topicwire.store.snapshots import Snapshot, snapshot_commands
from topicwire.store.streams import read_meta, register
from topicwire.text.embedding import NO_EMBEDDING, Embedding
from topicwire.text.prepared import prepare

logger = logging.getLogger(__name__)

_AT_ONCE = 64


async def rebuild(archive: Archive, repair: Repair) -> None:
    store, stream, keys = repair.store, repair.stream, keys_of(repair.stream)
    meta = await read_meta(store, stream)
    if not (row := await salvage(archive, repair, meta)):  # It has been deleted meanwhile.
        await repair.finish()
        return
    head = Position(max(row.sequence, int(meta.get("sequence", 0))) + 1, secrets.token_hex(8))
    entries = await archive.read_as_it_is(stream, read_entries)
    progress = Progress(logger, "Rebuilding the window of", stream)
    state, changes = await archive.read_as_it_is(stream, _refiled, entries, progress)
    snapshot = Snapshot(head, await asyncio.to_thread(list, arrays_of(state)))
    # This comes first, since only the process that still has the repair may move the bookmark.
    await repair.write([("UNLINK", keys.outbox, keys.unsaved)])
    await archive.write(stream, branch_history)
    await archive.write(stream, lambda view: apply_changes(view, [changes], **head._asdict()))
    await repair.write(snapshot_commands(stream, snapshot))
    await repair.write([("HSETNX", keys.meta, "created_at", store.clock.now().isoformat())])
    await repair.write(restoring(stream, entries, head.token))
    await repair.write([("HSET", keys.meta, "settings", state.settings.model_dump_json())])
    if state.clock.now is not None and state.day is not None:
        clock = ("clock", state.clock.now, "day", state.day, "is_live", int(state.clock.is_live))
        await repair.write([("HSET", keys.meta, *clock), ("HSETNX", keys.meta, "day_done", state.day)])
    await register(store, stream)
    counts = await copy_fingerprints(archive, repair)
    await repair.finish(
        ("HDEL", keys.meta, "outbox_start", "outbox_end", "accepts_loss", "first_arrival", "last_arrival"),
        ("HSET", keys.meta, "format", FORMAT_VERSION, "epoch", row.epoch, "outbox_trimmed", head.sequence, *counts),
        # Redis may have lost an erasure, and then its files and its analyses still have the words.
        ("HSET", keys.meta, "purge_by", int(store.clock.seconds())),
    )
    logger.info("Stream %s is rebuilt", stream)


def _refiled(view: View, entries: Sequence[Entry], progress: Progress) -> tuple[StreamState, Changeset]:
    meta = {entry.name: entry.value for entry in entries if entry.part == "meta"}
    engine = JournalledEngine(StreamState(StreamSettings.model_validate_json(meta.get("settings") or b"{}")))
    engine.apply([Tuned(orjson.loads(meta.get("weights") or b"null"))])
    state, changes = engine.state, Changeset()
    state.id_salt = (meta.get("id_salt") or b"").decode()
    if (now := view.stream.clock) is None:
        return state, changes
    inventory = take_inventory(view, now - state.revive_seconds)
    topics = {id: KnownTopic(*known) for id, known in inventory.topics.items()}
    refile(engine, now, view.stream.is_live, topics, _documents(view, inventory, state, progress))
    # New parts of topics and new storylines get their ids from these counts, so neither may come round again.
    state.splits = view.stream.sequence
    state.constraints.last_number += view.stream.sequence
    add_news(changes, engine, engine.take_news())
    for lost in (topics[id].summary for id in topics.keys() - changes.topics.keys()):  # None of its documents is left.
        changes.topics[lost.id] = empty_topic(lost.id, lost.last_seen, storyline_id=lost.storyline_id)
        changes.storylines.setdefault(lost.storyline_id, None)
    forget_finished(state, topics)
    return state, changes


def _documents(view: View, inventory: Inventory, state: StreamState, progress: Progress) -> Iterator[Refiled]:
    references = np.frombuffer(bytearray(read_reference_vectors(view)), np.int8)
    tag = vector_tag(state.settings.encoder, references)
    for number, positions in enumerate(batches(inventory.positions, _AT_ONCE)):
        progress.report(number * _AT_ONCE, len(inventory.positions))
        vectors = read_vectors(view, positions)
        for position, filing in zip(positions, read_filings(view, positions), strict=True):
            prepared = prepare(filing.document, state.languages, filing.feed_id, read_in=filing.detected_language)
            vector = vectors[position]
            embedding = Embedding(np.frombuffer(bytearray(vector[len(tag) :]), np.int8), references)
            is_usable = vector.startswith(tag) and not state.fault_of(embedding)
            prepared = prepared._replace(embedding=embedding if is_usable else NO_EMBEDDING)
            yield Refiled(prepared, filing.time.timestamp(), filing.topic_ids[0], filing.duplicate_of)
