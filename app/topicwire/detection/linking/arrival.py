"""The storyline of a topic as its documents arrive.

A new topic is judged by its first document. It is judged again when it may be confirmed, since subscribers are then
told whether it opens a storyline. There, less evidence is enough for a storyline that they have heard of.
"""

import numpy as np

from topicwire.detection.linking.judge import StorylineJudge
from topicwire.detection.scoring.signals import Candidates, Probe, candidates_for
from topicwire.detection.state.embeddings import Neighbours
from topicwire.detection.state.stream import StreamState
from topicwire.detection.state.topics import TopicState

# In log odds.
_FOLLOW_ABOVE = -0.75


def storyline_for_document(
    state: StreamState, probe: Probe, near: Candidates | None, neighbours: Neighbours | None, judge: StorylineJudge
) -> str | None:
    """The id of the storyline that a document's new topic starts in. None is one of its own.

    `near` and `neighbours` are what the model has measured already, if it has.
    """
    # A stream's first document must not wait for the kernels that compare to be compiled.
    if not state.topics:
        return None
    near = near or candidates_for(probe, state, state.revive_seconds)
    scores = judge.of_document(state, probe, near, neighbours)
    best = max(scores, key=scores.__getitem__, default=None)
    return state.topics[best].storyline_id if best is not None and scores[best] > 0 else None


def storyline_to_follow(state: StreamState, topic: TopicState, judge: StorylineJudge) -> str | None:
    """The id of a confirmed storyline that a topic should move to, before it would open one."""
    storylines = state.storylines
    if topic.is_placed or storylines.of(topic).confirmed:
        return None
    scores = judge.of_topics(state, state.window, storylines.chains, np.array([topic.number], np.int32))
    likely = [(score, storylines.of(state.topics[head])) for head, score in scores.items() if score > _FOLLOW_ABOVE]
    known = [(score, other.id) for score, other in likely if other.confirmed and state.may_link(topic, other)]
    return max(known)[1] if known else None
