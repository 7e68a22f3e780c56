"""An editor's merge or split. A merged id stands for its survivor."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from topicwire.detection.corrections import CorrectionError, editors_merge, editors_split, movable_by_original
from topicwire.service.compute import LONG
from topicwire.service.errors import CannotCorrect
from topicwire.service.replica import Replica, Transaction
from topicwire.store.connection import Store
from topicwire.store.topics import read_family


async def merge_topics(store: Store, stream: str, replica: Replica, topic_id: str, other_id: str) -> str:
    """Returns the id that survives. Topics that are one already stay so, which makes a resend safe."""

    async def look() -> list[str]:
        return [(await read_family(store, stream, id))[0] for id in (topic_id, other_id)]

    def decide(ids: list[str], transaction: Transaction) -> str:
        engine = transaction.engine
        if ids[0] != ids[1]:
            with _as_refusal():
                engine.apply([editors_merge(engine.state, ids[0], ids[1])])
        return ids[1] if ids[1] in engine.state.topics_by_id else ids[0]

    return await replica.amend_after(look, decide, LONG)


async def split_topic(
    store: Store, stream: str, replica: Replica, topic_id: str, document_ids: list[str]
) -> tuple[str, str]:
    """Returns the ids of the part that kept its id, and of the new one."""

    def decide(family: list[str], transaction: Transaction) -> tuple[str, str]:
        with _as_refusal():
            split = editors_split(transaction.engine.state, family[0], document_ids)
        transaction.engine.apply([split])
        return family[0], split.new_topic_id

    return await replica.amend_after(partial(read_family, store, stream, topic_id), decide, LONG)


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
