"""Which topics share a storyline, in a form that kernels can read."""

import numpy as np
from numpy.typing import NDArray

from topicwire.detection.state.window import NONE
from topicwire.text.compiled import compiled

Numbers = NDArray[np.int32]

_HEAD, _OLDER = 0, 1


class Chains:
    """Each storyline's topics are chained from the newest, its *head*, whose number stands for the storyline.

    `links` has a row for each topic: its head, and the next older topic. A topic that has no row is alone.

    >>> chains = Chains()
    >>> chains.set(np.array([4, 0, 2], np.int32))
    >>> chains.head(2), chains.head(9), topics_of(chains.links, 4, 0).tolist(), chains.other(4), chains.other(1)
    (4, 9, [4, 2], 0, -1)
    """

    def __init__(self, links: NDArray[np.int32] | None = None) -> None:
        self.links = np.zeros((0, 2), np.int32) if links is None else links

    def set(self, topics: Numbers) -> None:
        """These are now all of one storyline's topics, newest first."""
        if len(topics) and (highest := int(topics.max())) >= len(self.links):
            more = np.arange(len(self.links), 2 * highest + 64, dtype=np.int32)
            self.links = np.concatenate([self.links, np.column_stack([more, np.full_like(more, NONE)])])
        _set(self.links, np.ascontiguousarray(topics))

    def head(self, topic: int) -> int:
        return self.links.item(topic, _HEAD) if topic < len(self.links) else topic

    def other(self, topic: int) -> int:
        """The newest other topic of its storyline, or NONE."""
        if topic >= len(self.links):
            return NONE
        head, older = self.links[topic].tolist()
        return int(older if head == topic else head)


@compiled
def _set(links: NDArray[np.int32], topics: Numbers) -> None:
    for i, topic in enumerate(topics):
        links[topic, _HEAD], links[topic, _OLDER] = topics[0], topics[i + 1] if i + 1 < len(topics) else NONE


@compiled
def head_of(links: NDArray[np.int32], topic: int) -> int:
    return int(links[topic, _HEAD]) if topic < len(links) else topic


@compiled
def older_than(links: NDArray[np.int32], topic: int | np.int64) -> int:
    """The next topic of its storyline, or NONE."""
    return int(links[topic, _OLDER]) if topic < len(links) else NONE


@compiled
def topics_of(links: NDArray[np.int32], head: int | np.int64, without: int | np.int64) -> Numbers:
    """A storyline's topics, newest first, less one."""
    count, topic = 0, head
    while topic != NONE:
        count, topic = count + int(topic != without), older_than(links, topic)
    topics, count, topic = np.empty(count, np.int32), 0, head
    while topic != NONE:
        if topic != without:
            topics[count], count = topic, count + 1
        topic = older_than(links, topic)
    return topics
