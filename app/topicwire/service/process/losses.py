"""Names the documents that the database has lost, as after a restore from an older backup."""

from contextlib import suppress
from typing import NamedTuple

from topicwire.archive.archive import Archive
from topicwire.archive.changeset import Changeset
from topicwire.archive.follower import DatabaseBehind
from topicwire.archive.inventory import read_fingerprints
from topicwire.domain.digests import id_digest
from topicwire.service.writing.replica import Replica
from topicwire.store.errors import NeedsRepair, NotFound, StoreError, UnusableStore
from topicwire.store.journal import ERASED
from topicwire.store.outbox import scan_outbox
from topicwire.store.redis.layout import keys_of
from topicwire.store.redis.pages import scan_hash


class Missing(NamedTuple):
    """A document that Redis knows of, and the database lacks or has only `is_outdated`. Redis has the window's ids."""

    stream: str
    id_digest: str
    id: str | None
    is_outdated: bool


async def find_missing(archive: Archive, stream: str) -> list[Missing]:
    """Those that a rebuild would lose."""
    with suppress(DatabaseBehind, NeedsRepair, NotFound, UnusableStore):
        await archive.catch_up(stream)
        return []  # The outbox went on from the database's bookmark.
    found, ids = dict[str, bool](), list[str]()
    async for fingerprints in scan_hash(archive.store, keys_of(stream).fingerprints):
        found |= await _lacking(archive, stream, {digest: one.decode() for digest, one in fingerprints.items()})
    async for commits in scan_outbox(archive.store, stream):  # A rebuild salvages its new documents, but no updates.
        for commit in commits:
            for digest in Changeset.unpack(commit.effects).answers:
                found.pop(digest, None)
    if found:
        with suppress(StoreError):
            ids = await Replica(archive, stream).consult(lambda engine: list(engine.state.rows_by_id), 0)
    by_digest = {id_digest(id): id for id in ids}
    return [Missing(stream, digest, by_digest.get(digest), is_outdated) for digest, is_outdated in found.items()]


async def _lacking(archive: Archive, stream: str, fingerprints: dict[str, str]) -> dict[str, bool]:
    stored: dict[str, str] = {}
    with suppress(NotFound):
        stored = await archive.read_as_it_is(stream, read_fingerprints, list(fingerprints))
    kept = ((digest, one) for digest, one in fingerprints.items() if one != ERASED)
    return {digest: digest in stored for digest, one in kept if stored.get(digest) not in (one, ERASED)}
