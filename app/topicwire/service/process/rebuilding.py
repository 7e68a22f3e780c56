"""An operator's rebuild. It names the documents that would be lost, and goes on only if that is accepted."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from topicwire.archive.archive import Archive
from topicwire.archive.changeset import Changeset
from topicwire.archive.inventory import read_fingerprints
from topicwire.domain.digests import id_digest
from topicwire.migrations.format_2 import is_of_older_format
from topicwire.service.config import ServerConfig
from topicwire.service.process.recovery import all_streams, put_right, repair_now
from topicwire.service.process.stores import opened_archive, running_store
from topicwire.service.writing.replica import Replica
from topicwire.store import journal
from topicwire.store.errors import NotFound, StoreError, UnusableStore
from topicwire.store.journal import ERASED
from topicwire.store.outbox import scan_outbox
from topicwire.store.pairing import read_pairing
from topicwire.store.redis.layout import keys_of
from topicwire.store.redis.pages import scan_hash
from topicwire.store.streams import read_meta

_POLL_SECONDS = 0.25


class Missing(NamedTuple):
    """A document that Redis knows of, and the database lacks or has only `is_outdated`. Redis has the window's ids."""

    stream: str
    id_digest: str
    id: str | None
    is_outdated: bool


class Outcome(NamedTuple):
    """`streams` is empty if a loss was found, and was not accepted."""

    streams: list[str]
    missing: list[Missing]


def rebuild_streams(config: ServerConfig, names: Sequence[str], accepts_loss: bool) -> Outcome:
    """Those named, or else all."""
    with running_store(config) as running:
        return asyncio.run(_rebuild_streams(running, names, accepts_loss))


async def _rebuild_streams(config: ServerConfig, names: Sequence[str], accepts_loss: bool) -> Outcome:
    async with opened_archive(config) as archive:
        await archive.store.check(config.allow_volatile_redis)
        known = await all_streams(archive)
        if unknown := sorted(set(names) - set(known)):
            raise NotFound(f"there is no stream {unknown[0]!r}")
        in_redis = await read_pairing(archive.store)
        is_paired = in_redis is not None and in_redis == await archive.pairing.read_own()
        streams = list(names) if names and is_paired else known
        missing = [one for stream in streams for one in await _missing(archive, stream)]
        if missing and not accepts_loss:
            return Outcome([], missing)
        if not is_paired:
            if in_redis and await archive.stream_names() and not accepts_loss:
                raise UnusableStore("this database belongs with another Redis. To join the two, give --accept-loss")
            await archive.pairing.renew()
        for stream in streams:
            is_old = is_of_older_format(await read_meta(archive.store, stream))
            while not await repair_now(archive, stream, accepts_loss):  # noqa: ASYNC110
                await asyncio.sleep(_POLL_SECONDS)
            if is_old:  # A migration that has lost documents leads to a rebuild.
                await put_right(archive, stream, accepts_loss)
        return Outcome(streams, missing)


async def _missing(archive: Archive, stream: str) -> list[Missing]:
    store, found = archive.store, dict[str, bool]()
    # In the order in which a document passes through them, so that one on its way is not taken for missing.
    async for fingerprints in scan_hash(store, keys_of(stream).fingerprints):
        wanted = {digest: one.decode() for digest, one in fingerprints.items() if one.decode() != ERASED}
        found |= await _lacking(archive, stream, wanted)
    async for commits in scan_outbox(store, stream):
        for digest in (digest for commit in commits for digest in Changeset.unpack(commit.effects).contents):
            found.pop(digest, None)
    found = await _lacking(archive, stream, await journal.read_fingerprints(store, stream, list(found)))
    ids: dict[str, str] = {}
    if found:
        with suppress(StoreError):
            ids = {
                id_digest(id): id
                for id in await Replica(archive, stream, checks_history=False).consult(
                    lambda engine: list(engine.state.rows_by_id), 0
                )
            }
    return [Missing(stream, digest, ids.get(digest), is_outdated) for digest, is_outdated in found.items()]


async def _lacking(archive: Archive, stream: str, fingerprints: dict[str, str]) -> dict[str, bool]:
    stored: dict[str, str] = {}
    with suppress(NotFound):
        stored = await archive.read_as_it_is(stream, read_fingerprints, list(fingerprints))
    return {digest: digest in stored for digest, one in fingerprints.items() if stored.get(digest) not in (one, ERASED)}
