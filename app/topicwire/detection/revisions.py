"""A document's update or erasure, turned into an effect. It only reads the state."""

from datetime import datetime

import numpy as np

from topicwire.detection.effects.documents import text_hash
from topicwire.detection.effects.kinds import Effect, Erased, Retitled
from topicwire.detection.state.stream import StreamState
from topicwire.text.headline import one_line
from topicwire.text.markup import plain_text
from topicwire.text.pairs import in_pairs
from topicwire.text.prepared import Prepared
from topicwire.text.terms import count_terms


def editors_edit(state: StreamState, prepared: Prepared) -> list[Effect]:
    """An edited document keeps its topic."""
    return [Retitled(prepared.document.id, prepared.headline)] if state.member(prepared.document.id) else []


def editors_erasure(
    prepared: Prepared,
    topic_id: str,
    time: datetime,
    is_copy: bool,
    shown: str = "",
    last_in_pairs: float | None = None,
) -> Erased:
    """`shown` is the topic's headline, which an earlier release may have cut from this document in another way.

    `last_in_pairs` is the stream's. A document up to that time may have been filed in pairs of characters.
    """
    document = prepared.document
    is_its_own = shown and one_line(shown).removesuffix("…") in one_line(
        plain_text(document.title) or plain_text(document.text)
    )
    headline = shown if is_its_own else prepared.headline
    keys = count_terms(prepared.title, prepared.body)[0]["key"].copy()
    if last_in_pairs is not None and time.timestamp() <= last_in_pairs and (paired := in_pairs(prepared)):
        keys = np.union1d(keys, count_terms(paired.title, paired.body)[0]["key"])
    source = None if is_copy else prepared.credit.key
    return Erased(prepared.document.id, topic_id, time.timestamp(), source, text_hash(headline), keys)
