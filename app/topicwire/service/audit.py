"""Holds a stream's shelf against Redis, in both directions.

Either may have been restored from a backup, or be another deployment's. So a record is never deleted because Redis
does not know it. Redis must show that it was erased, replaced or has expired, in two audits that are hours apart:
a failover that loses an erasure then loses nothing else.
"""

import logging
from functools import partial

from topicwire.archive.shelves import Held, Shelf, Tombstone
from topicwire.service.shelf import INCOMPLETE, ShelfLink
from topicwire.service.writing.erasure import take_out_lost
from topicwire.service.writing.replica import Replica
from topicwire.store.errors import ShelfUnavailable
from topicwire.store.redis.connection import Store
from topicwire.store.shelf import ShelfState, raise_fence, read_versions, scan_stubs

logger = logging.getLogger(__name__)


async def check_stubs(replica: Replica, link: ShelfLink, state: ShelfState, shelf: Shelf, accepts_loss: bool) -> None:
    """Raises `ShelfUnavailable` if the shelf lacks a record, unless that loss is accepted.

    A restored Redis may have stubs of records that were deleted later. It gets their successors, or loses them too.
    """
    async for stubs in scan_stubs(replica.store, state.stream):
        missing, deleted = await link.call(link.shelves.lacking, shelf, stubs)
        if missing and not accepts_loss:
            await link.call(partial(link.shelves.edit, shelf, generation=0))
            raise ShelfUnavailable(INCOMPLETE.format(state.stream))
        if missing:
            logger.warning("Giving up lost records", extra={"stream": state.stream, "records": len(missing)})
            await link.call(link.shelves.lay_tombstones, shelf, [Tombstone(*stub, None) for stub in missing])
        if missing or deleted:
            await take_out_lost(replica, [stub.name for stub in missing + deleted], replica.store.clock.now())
    await link.call(link.shelves.vouch, shelf, state.generation)


async def discard_stale(store: Store, link: ShelfLink, state: ShelfState, shelf: Shelf, wait_seconds: float) -> None:
    """Mark the records that Redis has no more use for, and delete those that were marked so long ago."""
    began, last, unknown = store.clock.seconds(), None, 0
    while held := await link.call(link.shelves.held, shelf, last):
        due = {
            one for one in held if one.stale_since is not None and store.clock.has_passed(wait_seconds, one.stale_since)
        }
        if due:
            await raise_fence(store, state)
        versions = await read_versions(store, state, [one.name for one in held])
        stale = {one for one in held if _is_stale(one, versions[one.name], state)}
        if new := [one for one in stale if one.stale_since is None]:
            await link.call(link.shelves.mark, shelf, new, began)
        if in_use := [one for one in held if one.stale_since is not None and one not in stale]:
            await link.call(link.shelves.mark, shelf, in_use, None)
        if successors := {one: versions[one.name] or None for one in due & stale}:
            await link.copy(store, state.stream, [one.name for one in successors])
            await link.call(link.shelves.discard, shelf, successors)
        last, unknown = held[-1], unknown + sum(versions[one.name] is None and one not in stale for one in held)
    if unknown:
        logger.warning(
            "The archive keeps records that Redis does not know. Was Redis restored from an older backup?",
            extra={"stream": state.stream, "records": unknown},
        )
    await link.call(partial(link.shelves.edit, shelf, audited_at=began))


def _is_stale(record: Held, present_version: str | None, state: ShelfState) -> bool:
    return record.arrival < state.expired_before if present_version is None else present_version != record.version
