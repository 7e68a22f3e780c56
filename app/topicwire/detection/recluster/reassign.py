"""The iteration that the paper's models share at night (line 5 of Algorithm 1).

It is the assignment step of k-means or hard EM: every document goes to the topic that the model ranks first. Centroids
are summed on demand, so there is no separate update step.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from topicwire.detection.models.base import OnlineModel, Verdict, threshold_of, topics_near
from topicwire.detection.recluster.draft import Draft
from topicwire.detection.scoring.signals import Probe

Weigh = Callable[[Probe, NDArray[np.int32]], Verdict]

_MOST_ROUNDS = 5


def iterate(draft: Draft, model: OnlineModel, weigh: Weigh) -> None:
    """Give each document of a grown or changed topic to the topic that `weigh` ranks first, until none moves."""
    threshold = threshold_of(model, draft.state.settings)
    unsettled = {*draft.window.rows.array["topic"][draft.fresh_rows].tolist(), *draft.changed}
    for _ in range(_MOST_ROUNDS):
        rows = sorted(row for topic in unsettled for row in _movable_rows(draft, topic))
        unsettled = {topic for row in rows for topic in _place(draft, row, weigh, threshold)}


def _movable_rows(draft: Draft, topic: int) -> list[int]:
    rows = draft.window.rows_of(topic)
    return list(rows[draft.window.rows.array["folded"][rows] == 0].tolist())


def _place(draft: Draft, row: int, weigh: Weigh, threshold: float) -> tuple[int, ...]:
    """Returns the topics that changed. A topic keeps its last document: the number of topics is chosen elsewhere."""
    own = draft.window.topic_of(row)
    if len(draft.window.rows_of(own, 2)) < 2:
        return ()
    probe = draft.probe(row)
    near = topics_near(probe, draft.state, draft.window).tolist()
    rivals = [topic for topic in near if topic != own and draft.may_move(row, topic)]
    if not rivals:
        return ()
    verdict = weigh(probe, np.array([own, *rivals], np.int32))
    if not verdict.topics or verdict.topics[0] == own or verdict.novelty > threshold:
        return ()
    draft.move(np.array([row], np.int32), verdict.topics[0])
    return own, verdict.topics[0]
