"""A document's update or erasure, turned into an effect. It only reads the state."""

from datetime import datetime

from topicwire.detection.effects.documents import text_hash
from topicwire.detection.effects.kinds import Effect, Erased, Retitled
from topicwire.detection.state.stream import StreamState
from topicwire.text.prepared import Prepared
from topicwire.text.terms import count_terms


def editors_edit(state: StreamState, prepared: Prepared) -> list[Effect]:
    """An edited document keeps its topic."""
    return [Retitled(prepared.document.id, prepared.headline)] if state.member(prepared.document.id) else []


def editors_erasure(prepared: Prepared, topic_id: str, time: datetime, is_copy: bool) -> Erased:
    keys = count_terms(prepared.title, prepared.body)[0]["key"].copy()
    source = None if is_copy else prepared.source
    return Erased(prepared.document.id, topic_id, time.timestamp(), source, text_hash(prepared.headline), keys)
