"""Before format 3, only the engine had editors' corrections and documents' vectors. A rebuild needs them too."""

import asyncio

import orjson

from topicwire.archive.changeset import tagged_vector
from topicwire.archive.documents import positions_of
from topicwire.archive.streams import edit_stream
from topicwire.archive.view import View
from topicwire.detection.effects.kinds import Regrouped, Tied
from topicwire.detection.journal import JournalledEngine
from topicwire.detection.refiling import facts_of
from topicwire.detection.snapshot import state_from
from topicwire.detection.state.stream import StreamState
from topicwire.domain.digests import id_digest
from topicwire.store.journal import Position, entry_of
from topicwire.store.redis.connection import Store
from topicwire.store.redis.layout import keys_of
from topicwire.store.snapshots import read_snapshot
from topicwire.text.embedding import Embedding


async def load_engine(store: Store, stream: str) -> StreamState:
    """With plain commands, since scripts refuse a stream that is being migrated. It stops at a gap in the journal."""
    snapshot, journal = await read_snapshot(store, stream), keys_of(stream).journal
    engine = JournalledEngine(await asyncio.to_thread(state_from, dict(snapshot.arrays)) if snapshot else None)
    position = snapshot.position if snapshot else Position()
    while entries := await store.call("XRANGE", journal, f"({position.sequence}-0", "+", "COUNT", 1):
        ((id, fields),) = entries
        entry = entry_of(id, {name.decode(): value for name, value in fields.items()})
        if entry.previous_token != position.token:
            break
        await asyncio.to_thread(engine.replay, entry.effects)
        position = entry.position
    # The stream's own engine takes these steps later, by its first night.
    engine.apply([Regrouped(), Tied()] if engine.state.was_broad else [Regrouped()])
    return engine.state


def save_facts_and_vectors(view: View, state: StreamState) -> None:
    view.run_each(
        "UPDATE topicwire_topics SET facts = :facts WHERE stream_id = :stream AND id = :id",
        ({"id": topic.id, "facts": orjson.dumps(facts_of(topic))} for topic in state.topics.values()),
    )
    if not (known := state.embeddings):
        return
    rows = {id_digest(id): row for id, row in state.rows_by_id.items() if known.vectors[row : row + 1].any()}
    vectors = {
        at: Embedding(known.vectors[rows[one]], known.references) for one, at in positions_of(view, rows).items()
    }
    view.run_each(
        "UPDATE topicwire_contents SET vector = :vector WHERE stream_id = :stream AND position = :position",
        ({"position": at, "vector": tagged_vector(state.settings.encoder, one)} for at, one in vectors.items()),
    )
    edit_stream(view, reference_vectors=known.references.tobytes())
