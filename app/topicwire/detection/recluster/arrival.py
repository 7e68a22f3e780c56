"""Merging topics as a document arrives, so that a story in two pieces is not announced twice before the night.

A document that fits two topics is a *bridge* between them: a sign that they are one story. So the topic that a document
joins is judged against the other candidates that it would have joined too. If the document may confirm its topic, all
candidates are judged, and less evidence is enough to merge with one that has been confirmed already.
"""

import numpy as np

from topicwire.detection.models.base import Verdict
from topicwire.detection.recluster.pairs import PairJudge
from topicwire.detection.state.stream import StreamState
from topicwire.detection.state.topics import TopicState
from topicwire.domain.settings import StreamSettings
from topicwire.text.source import UNNAMED_SOURCE, Credit

_LEAST_BRIDGE = 0.5
_DOCUMENTS_A_LOOK = 3
# In log odds. A merge needs more evidence than at night, since a pair is judged many times and may pass once by chance.
_MERGE_ABOVE = 0.25
_MERGE_TO_NOT_REPEAT_ABOVE = -0.75


def partner_on_arrival(
    state: StreamState, verdict: Verdict, credit: Credit, judge: PairJudge, bias: float
) -> TopicState | None:
    """The candidate that is one story with the verdict's first, if there is one."""
    topic, *others = (state.topics[number] for number in verdict.topics)
    is_decisive = may_confirm(topic, credit, state.settings)
    # The chance of joining each topic, if it were the only candidate.
    bridges = [max(chance / (chance + verdict.novelty + 1e-12), 1e-3) for chance in verdict.probabilities[1:]]
    chosen = [
        (other, bridge)
        for other, bridge in zip(others, bridges, strict=True)
        if (is_decisive or (bridge >= _LEAST_BRIDGE and _is_due(topic, other))) and state.may_merge(topic, other)
    ]
    if not chosen:
        return None
    numbers = np.array([other.number for other, _ in chosen], np.int32)
    scores = judge.bridged(state, topic.number, numbers, np.array([bridge for _, bridge in chosen])) + bias
    scores -= [_MERGE_TO_NOT_REPEAT_ABOVE if is_decisive and other.confirmed else _MERGE_ABOVE for other, _ in chosen]
    return chosen[scores.argmax()][0] if scores.max() > 0 else None


def may_confirm(topic: TopicState, credit: Credit, settings: StreamSettings) -> bool:
    may_be_new = credit.key == UNNAMED_SOURCE or credit.key not in topic.sources
    return not topic.confirmed and may_be_new and topic.source_count + 1 >= settings.confirm_sources


def _is_due(topic: TopicState, other: TopicState) -> bool:
    """One more document says little about two large topics, so they are judged only now and then."""
    return topic.documents % (1 + min(topic.documents, other.documents) // _DOCUMENTS_A_LOOK) == 0
