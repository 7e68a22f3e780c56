"""Merging the topics that are one story, by greedy agglomeration.

Each topic proposes its best partner, and the likeliest pair is merged first. A pair is judged again if either side has
grown since. Otherwise a chain, in which each topic is like the next, would fuse its two unrelated ends.
"""

import heapq

from topicwire.detection.recluster.draft import Draft
from topicwire.detection.recluster.pairs import PairJudge

# In log odds.
MERGE_ABOVE = 0.0


def merge_topics(draft: Draft, topics: list[int], judge: PairJudge, bias: float) -> None:
    """Merge these topics with those near them. `bias` is added to each score: above 0, it favours fewer topics."""
    queue: list[tuple[float, int, int, int]] = []
    last_merged: dict[int, int] = {}
    merges = 0

    def propose(topic: int) -> None:
        if draft.has_rows(topic):
            others, scores = judge.partners(draft, topic)
            best = max(zip(scores.tolist(), others.tolist(), strict=True), default=None)
            if best and best[0] + bias > MERGE_ABOVE:
                heapq.heappush(queue, (-best[0], topic, best[1], merges))

    for topic in topics:
        propose(topic)
    while queue:
        _, topic, other, judged_at = heapq.heappop(queue)
        if last_merged.get(topic, 0) > judged_at:
            continue
        if last_merged.get(other, 0) > judged_at:
            propose(topic)
            continue
        draft.merge(topic, other)
        merges = last_merged[topic] = last_merged[other] = merges + 1
        propose(other)
