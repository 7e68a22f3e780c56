"""The storylines after a night, once the draft's topics are settled.

1. Each topic that has changed is left out of its storyline and judged again. It stays, moves, or stands alone.
2. Each storyline that has changed is judged as a whole against those near it, and merged with the best if it fits.

Only the net change becomes effects. An id stays with the group that has most of its storyline's documents.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from topicwire.detection.effects.kinds import Linked
from topicwire.detection.linking.judge import StorylineJudge
from topicwire.detection.recluster.draft import Draft
from topicwire.detection.state.chains import Chains, Numbers
from topicwire.detection.state.topics import TopicState
from topicwire.detection.state.window import NONE

# In log odds, so that a doubtful topic stays where readers have seen it.
_STAYING_BONUS = 0.5


class Heir(NamedTuple):
    """A topic that a draft topic will be made of: its id, and the present topic that it is, or that it splits from."""

    id: str
    origin: TopicState


def link_topics(
    draft: Draft, changed: Iterable[int], heirs: Mapping[int, list[Heir]], judge: StorylineJudge
) -> list[Linked]:
    """`heirs` has every topic number whose documents the night has changed."""
    groups = _Groups(draft, heirs)
    topics = [topic for topic in changed if draft.has_rows(topic) and not groups.is_placed(topic)]
    for topic in topics:
        _review(draft, groups, topic, judge)
    for key in dict.fromkeys(groups.key_of(topic) for topic in topics if groups.chains.other(topic) != NONE):
        _merge(draft, groups, key, judge)
    return groups.effects()


def _review(draft: Draft, groups: "_Groups", topic: int, judge: StorylineJudge) -> None:
    other = groups.chains.other(topic)
    scores = judge.of_topics(draft.state, draft.window, groups.chains, np.array([topic], np.int32), other)
    if other != NONE:
        scores[groups.chains.head(topic)] += _STAYING_BONUS
    best = max(scores, key=scores.__getitem__, default=None)
    if best is not None and scores[best] > 0:
        groups.move([topic], groups.key_of(best))
    elif other != NONE:
        groups.move([topic], None)


def _merge(draft: Draft, groups: "_Groups", key: str, judge: StorylineJudge) -> None:
    """What has grown is judged again as a whole, so no chain forms."""
    while len(topics := groups.topics_in(key)) > 1:
        scores = judge.of_topics(draft.state, draft.window, groups.chains, topics)
        if max(scores.values(), default=0) <= 0:
            return
        key = groups.key_of(max(scores, key=scores.__getitem__))
        groups.move(topics[::-1].tolist(), key)


class _Groups:
    """The draft's topics by storyline. A group's key is a present storyline's id, or made up."""

    def __init__(self, draft: Draft, heirs: Mapping[int, list[Heir]]) -> None:
        self._state, self._heirs = draft.state, heirs
        self.chains = Chains(draft.state.storylines.chains.links.copy())
        self._keys: dict[int, str] = {}
        # Of the groups that have changed, newest first.
        self._topics: dict[str, Numbers] = {}
        for present in filter(None, map(draft.state.topics.get, heirs)):
            topics = self.topics_in(present.storyline_id)
            self._set(present.storyline_id, topics[topics != present.number])
        for topic, parts in heirs.items():
            if parts:
                origins = (part.origin for part in parts)
                self._add([topic], max(origins, key=lambda one: (one.is_placed, one.documents)).storyline_id)

    def is_placed(self, topic: int) -> bool:
        return any(heir.origin.is_placed for heir in self._heirs_of(topic))

    def key_of(self, topic: int) -> str:
        return self._keys.get(topic) or self._state.topics[topic].storyline_id

    def topics_in(self, key: str) -> Numbers:
        if key in self._topics:
            return self._topics[key]
        storyline = self._state.storylines.get(key)
        return storyline.numbers[::-1].copy() if storyline else np.zeros(0, np.int32)

    def move(self, topics: list[int], key: str | None) -> None:
        """They are of one group. With None they found another."""
        if key != (former := self.key_of(topics[0])):
            self._set(former, np.setdiff1d(self.topics_in(former), topics, assume_unique=True))
            self._add(topics, key or f"group {len(self._topics)}")

    def effects(self) -> list[Linked]:
        """Topics that leave their storyline go first, so that those which stay take its id and its past with them."""
        groups = {key: self._by_storyline(topics) for key, topics in self._topics.items()}
        sizes: dict[str, Counter[str]] = defaultdict(Counter)
        for key, group in groups.items():
            for storyline_id, heirs in group.items():
                sizes[storyline_id][key] = sum(heir.origin.documents for heir in heirs if heir.id == heir.origin.id)
        homes = {id: max(counts, key=lambda key: (counts[key], key == id)) for id, counts in sizes.items()}
        leaving, merging = [], []
        for key, group in groups.items():
            residents = [storyline_id for storyline_id in group if homes[storyline_id] == key]
            target = max(residents, key=lambda id: self._state.storylines[id].size, default=None)
            if strays := [heir.id for id, heirs in group.items() if id not in residents for heir in heirs]:
                leaving.append(Linked(strays, target))
            if merged := [heir.id for id in residents if id != target for heir in group[id]]:
                merging.append(Linked(merged, target))
        return leaving + merging

    def _add(self, topics: list[int], key: str) -> None:
        """The last becomes the newest."""
        self._keys |= dict.fromkeys(topics, key)
        self._set(key, np.concatenate([np.array(topics[::-1], np.int32), self.topics_in(key)]))

    def _set(self, key: str, topics: Numbers) -> None:
        self._topics[key] = topics
        self.chains.set(topics)

    def _heirs_of(self, topic: int) -> list[Heir]:
        if topic in self._heirs:
            return self._heirs[topic]
        return [Heir((present := self._state.topics[topic]).id, present)]

    def _by_storyline(self, topics: Numbers) -> dict[str, list[Heir]]:
        group: dict[str, list[Heir]] = defaultdict(list)
        for topic in topics.tolist():
            for heir in self._heirs_of(topic):
                group[heir.origin.storyline_id].append(heir)
        return group
