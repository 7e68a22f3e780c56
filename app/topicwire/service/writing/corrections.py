"""An editor's corrections. A merged id stands for its survivor. Merges and splits are kept as examples for tuning."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

from topicwire.archive.corrections import Correction
from topicwire.archive.documents import member_digests
from topicwire.archive.filings import Filing, read_filings
from topicwire.archive.storylines import read_storyline
from topicwire.archive.topics import TopicRecord, read_records, survivor_of
from topicwire.archive.view import View
from topicwire.detection.corrections import (
    CorrectionError,
    editors_merge,
    editors_move,
    editors_split,
    movable_by_original,
)
from topicwire.detection.effects.kinds import Titled
from topicwire.detection.revisions import description_of
from topicwire.domain.digests import id_digest
from topicwire.domain.topic import under_title
from topicwire.service.errors import CannotCorrect
from topicwire.service.process.compute import LONG
from topicwire.service.writing.replica import Replica
from topicwire.service.writing.traces import described, version_of
from topicwire.service.writing.transaction import Transaction

T = TypeVar("T")
Found = TypeVar("Found")

# Enough to find a side's topic again, also after some of its documents have been erased or moved.
_DOCUMENTS_A_SIDE = 8

# Topics' ids, and a correction's two sides.
_Found = tuple[list[str], list[list[str]]]


async def merge_topics(replica: Replica, topic_id: str, other_id: str) -> str:
    """Returns the id that survives. Topics that are one already stay so, which makes a resend safe."""

    def look(view: View) -> _Found:
        ids = [survivor_of(view, id) for id in (topic_id, other_id)]
        return ids, [member_digests(view, id, _DOCUMENTS_A_SIDE) for id in ids]

    def decide(found: _Found, transaction: Transaction) -> str:
        engine, (ids, sides) = transaction.engine, found
        if ids[0] != ids[1]:
            with _as_refusal():
                engine.apply([editors_merge(engine.state, ids[0], ids[1])])
            transaction.changes.corrections.append(Correction(True, sides, replica.store.clock.now()).pack())
        return ids[1] if ids[1] in engine.state.topics_by_id else ids[0]

    return await _correct(replica, look, decide)


async def split_topic(replica: Replica, topic_id: str, document_ids: list[str]) -> tuple[str, str]:
    """Returns the ids of the part that kept its id, and of the new one."""

    def look(view: View) -> tuple[str, list[list[str]], list[Filing]]:
        chosen = dict.fromkeys(map(id_digest, document_ids))
        members = member_digests(view, survivor := survivor_of(view, topic_id), len(chosen) + _DOCUMENTS_A_SIDE)
        sides = [list(chosen), [digest for digest in members if digest not in chosen]]
        sides = [side[:_DOCUMENTS_A_SIDE] for side in sides]
        return survivor, sides, read_filings(view, sides[1])

    def decide(found: tuple[str, list[list[str]], list[Filing]], transaction: Transaction) -> tuple[str, str]:
        (survivor, sides, rest), state = found, transaction.engine.state
        with _as_refusal():
            split = editors_split(state, survivor, document_ids)
        transaction.engine.apply([split])
        for part in filter(None, map(state.topics_by_id.get, (survivor, split.new_topic_id))):
            if not state.has_members(part):  # The engine has no words left for it but those of the other part.
                prepared = [version_of(filing, transaction).prepared for filing in rest]
                transaction.engine.apply([description_of(state, part.id, prepared)])
        transaction.changes.corrections.append(Correction(False, sides, replica.store.clock.now()).pack())
        return survivor, split.new_topic_id

    return await _correct(replica, look, decide)


async def move_topic(replica: Replica, topic_id: str, storyline_id: str | None) -> str:
    """Put a topic in a storyline, or with None in one of its own. Returns the id that the topic has today."""

    def look(view: View) -> tuple[str, str | None]:
        survivor = survivor_of(view, topic_id)
        return survivor, None if storyline_id is None else read_storyline(view, storyline_id).id

    def decide(ids: tuple[str, str | None], transaction: Transaction) -> str:
        with _as_refusal():
            transaction.engine.apply([editors_move(transaction.engine.state, *ids)])
        return ids[0]

    return await _correct(replica, look, decide)


async def title_topic(replica: Replica, topic_id: str, title: str | None) -> str:
    """With None, it goes back to the words of its documents. Returns the id that the topic has today."""

    def look(view: View) -> tuple[TopicRecord, list[Filing]]:
        (record,) = read_records(view, [survivor_of(view, topic_id)])
        return record, read_filings(view, member_digests(view, record.topic.id, _DOCUMENTS_A_SIDE))

    def decide(found: tuple[TopicRecord, list[Filing]], transaction: Transaction) -> str:
        ((topic, heat, _), filings), state = found, transaction.engine.state
        if not topic.document_count:
            raise CannotCorrect(f"Topic {topic.id} is empty.")
        if topic.id in state.topics_by_id:
            transaction.engine.apply([Titled(topic.id, title)])
        elif title != topic.title:
            if title is None:  # Only the engine keeps the words that a title hides.
                prepared = [version_of(filing, transaction).prepared for filing in filings]
                topic = described(topic, description_of(state, topic.id, prepared))
            transaction.put_topic(under_title(topic, title), heat)
        return topic.id

    return await _correct(replica, look, decide)


async def title_storyline(replica: Replica, storyline_id: str, title: str | None) -> str:
    """Likewise. The engine needs no words of a storyline, so only the database has its title."""

    def decide(survivor: str, transaction: Transaction) -> str:
        transaction.changes.storyline_titles[survivor] = title
        return survivor

    return await _correct(replica, lambda view: read_storyline(view, storyline_id).id, decide)


async def mergeable_topics(replica: Replica, topic_ids: list[str]) -> list[str]:
    return await replica.consult(lambda engine: [id for id in topic_ids if id in engine.state.topics_by_id], 0)


async def movable_documents(replica: Replica, topic_id: str) -> dict[str, list[str]]:
    return await replica.consult(lambda engine: movable_by_original(engine.state, topic_id), LONG)


async def _correct(replica: Replica, look: Callable[[View], Found], decide: Callable[[Found, Transaction], T]) -> T:
    return await replica.amend_after(partial(replica.archive.read_in_haste, replica.stream, look), decide, LONG)


@contextmanager
def _as_refusal() -> Iterator[None]:
    try:
        yield
    except CorrectionError as error:
        raise CannotCorrect(str(error)) from None
