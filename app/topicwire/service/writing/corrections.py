"""An editor's corrections. A merged id stands for its survivor. Merges and splits are kept as examples for tuning."""

from collections.abc import Iterator
from contextlib import contextmanager

from topicwire.detection.corrections import (
    CorrectionError,
    editors_merge,
    editors_move,
    editors_split,
    movable_by_original,
)
from topicwire.service.errors import CannotCorrect
from topicwire.service.process.compute import LONG
from topicwire.service.writing.replica import Replica, Transaction
from topicwire.store.documents import first_member_digests
from topicwire.store.redis.connection import Store
from topicwire.store.redis.layout import id_digest
from topicwire.store.storylines import read_storyline
from topicwire.store.topics import read_family
from topicwire.store.tuning import Correction

# Enough to find a side's topic again, also after some of its documents have been erased or moved.
_DOCUMENTS_A_SIDE = 8

# Topics' ids, and a correction's two sides.
_Found = tuple[list[str], list[list[str]]]


async def merge_topics(store: Store, stream: str, replica: Replica, topic_id: str, other_id: str) -> str:
    """Returns the id that survives. Topics that are one already stay so, which makes a resend safe."""

    async def look() -> _Found:
        ids = [(await read_family(store, stream, id))[0] for id in (topic_id, other_id)]
        return ids, [await first_member_digests(store, stream, id, _DOCUMENTS_A_SIDE) for id in ids]

    def decide(found: _Found, transaction: Transaction) -> str:
        engine, (ids, sides) = transaction.engine, found
        if ids[0] != ids[1]:
            with _as_refusal():
                engine.apply([editors_merge(engine.state, ids[0], ids[1])])
            transaction.writes.keep_correction(Correction(True, sides, store.clock.now()))
        return ids[1] if ids[1] in engine.state.topics_by_id else ids[0]

    return await replica.amend_after(look, decide, LONG)


async def split_topic(
    store: Store, stream: str, replica: Replica, topic_id: str, document_ids: list[str]
) -> tuple[str, str]:
    """Returns the ids of the part that kept its id, and of the new one."""

    async def look() -> _Found:
        chosen = dict.fromkeys(map(id_digest, document_ids))
        members = await first_member_digests(store, stream, topic_id, len(chosen) + _DOCUMENTS_A_SIDE)
        sides = [list(chosen), [digest for digest in members if digest not in chosen]]
        return await read_family(store, stream, topic_id), [side[:_DOCUMENTS_A_SIDE] for side in sides]

    def decide(found: _Found, transaction: Transaction) -> tuple[str, str]:
        family, sides = found
        with _as_refusal():
            split = editors_split(transaction.engine.state, family[0], document_ids)
        transaction.engine.apply([split])
        transaction.writes.keep_correction(Correction(False, sides, store.clock.now()))
        return family[0], split.new_topic_id

    return await replica.amend_after(look, decide, LONG)


async def move_topic(store: Store, stream: str, replica: Replica, topic_id: str, storyline_id: str | None) -> str:
    """Put a topic in a storyline, or with None in one of its own. Returns the id that the topic has today."""

    async def look() -> tuple[str, str | None]:
        survivor = (await read_family(store, stream, topic_id))[0]
        return survivor, None if storyline_id is None else (await read_storyline(store, stream, storyline_id)).id

    def decide(ids: tuple[str, str | None], transaction: Transaction) -> str:
        with _as_refusal():
            transaction.engine.apply([editors_move(transaction.engine.state, *ids)])
        return ids[0]

    return await replica.amend_after(look, decide, LONG)


async def mergeable_topics(replica: Replica, topic_ids: list[str]) -> list[str]:
    return await replica.consult(lambda engine: [id for id in topic_ids if id in engine.state.topics_by_id], 0)


async def movable_documents(replica: Replica, topic_id: str) -> dict[str, list[str]]:
    return await replica.consult(lambda engine: movable_by_original(engine.state, topic_id), LONG)


@contextmanager
def _as_refusal() -> Iterator[None]:
    try:
        yield
    except CorrectionError as error:
        raise CannotCorrect(str(error)) from None
