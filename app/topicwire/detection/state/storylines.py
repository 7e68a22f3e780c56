"""Which storyline each topic is in, and each storyline's totals.

Most topics stay alone, in the storyline of their own id. Nothing is kept for those: their storyline is made from the
topic when it is asked for. Totals grow in constant time, and are counted again only after a loss.
"""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from msgspec import Struct, field, msgpack, structs

from topicwire.detection.state.chains import Chains, Numbers
from topicwire.detection.state.clock import HOUR
from topicwire.detection.state.counts import count_down, count_up, heat_of, is_recount_due
from topicwire.detection.state.table import Arrays, ById, NamedArrays, Register, as_pages, pages_in
from topicwire.detection.state.topics import Topics, TopicState

# A night's plan may name a storyline that has been merged since it was made. This many merges can be followed.
_REMEMBERED_MERGES = 5000
# An older document adds less than a millionth of a new one to the trend.
_HOURS_OF_HEAT = 240


@dataclass(slots=True)
class PastTopic:
    """What a storyline keeps of a topic that the engine has forgotten."""

    id: str
    documents: int
    first_seen: float
    last_seen: float
    confirmed: bool
    sides: tuple[int, ...]


class StorylineState(Struct, array_like=True, gc=False, eq=False):
    """The totals are over all its topics, also the past ones."""

    id: str
    # Of its live topics, in the order in which they came. The array is replaced and never changed, so it can be shared.
    numbers: np.ndarray
    past: dict[str, PastTopic] = field(default_factory=dict)
    documents: int = 0
    hours: dict[int, int] = field(default_factory=dict)
    sources: dict[str, int] = field(default_factory=dict)
    first_seen: float = math.inf
    last_seen: float = -math.inf
    # Whether any of its topics is confirmed, and whether an editor placed any of its live ones.
    confirmed: bool = False
    has_placed: bool = False
    sides: tuple[int, ...] = ()
    # Its largest topic. Of equals, the oldest.
    main_id: str = ""
    main_rank: tuple[int, float] = (-1, 0.0)
    merged_into: str | None = None
    # How many outlets its sources make. Only readers need it, so they count it, and it is not saved.
    outlets: int | None = None

    @property
    def topic_count(self) -> int:
        return len(self.numbers) + len(self.past)

    @property
    def size(self) -> tuple[int, int]:
        """Of two storylines, the larger has more topics, or else more documents."""
        return self.topic_count, self.documents

    @property
    def heat(self) -> float:
        last = int(self.last_seen // HOUR)
        return heat_of(
            {hour: self.hours[hour] for hour in range(last - _HOURS_OF_HEAT, last + 1) if hour in self.hours}
        )

    def bars(self, sides: Iterable[int]) -> bool:
        """Whether editors have parted one of its topics from a topic with these sides."""
        return any(-side in self.sides for side in sides)

    def note(self, topic: TopicState | PastTopic) -> None:
        """Take in what one of its topics has gained."""
        self.first_seen, self.last_seen = min(self.first_seen, topic.first_seen), max(self.last_seen, topic.last_seen)
        self.confirmed |= topic.confirmed
        self.has_placed |= isinstance(topic, TopicState) and topic.is_placed
        if topic.sides:
            self.sides = tuple(sorted({*self.sides, *topic.sides}))
        if ((rank := (topic.documents, -topic.first_seen)), topic.id) > (self.main_rank, self.main_id):
            self.main_rank, self.main_id = rank, topic.id

    def count(self, documents: int, hours: dict[int, int], sources: dict[str, int]) -> None:
        """Add documents, or take them away if their number is negative."""
        self.documents += documents
        change = count_down if documents < 0 else count_up
        for hour, count in hours.items():
            change(self.hours, hour, count)
        for source, count in sources.items():
            known = len(self.sources)
            change(self.sources, source, count)
            if len(self.sources) != known and is_recount_due(self.sources):
                self.outlets = None


def _as_numbers(_: type, numbers: Any) -> Any:
    return np.array(numbers, np.int32)


class _Kept(Register[StorylineState]):
    _decoder = msgpack.Decoder(StorylineState, dec_hook=_as_numbers)

    def _bytes_of(self, item: StorylineState) -> bytes:
        return super()._bytes_of(structs.replace(item, outlets=None))


class Storylines(Mapping[str, StorylineState]):
    """Every storyline that has a live topic, by id."""

    def __init__(self, topics: Topics) -> None:
        self._topics, self._topics_by_id = topics, ById(topics)
        self.chains = Chains()
        # All but those that are one topic with the same id.
        self.register = _Kept()
        self.kept = ById(self.register)
        # By id: the storyline of each past topic, and the one that each lately merged storyline went into.
        self.homes: dict[str, str] = {}
        self.survivors: dict[str, str] = {}

    def __getitem__(self, storyline_id: str) -> StorylineState:
        if storyline := self.kept.get(storyline_id):
            return storyline
        topic = self._topics_by_id[storyline_id]
        if topic.storyline_id != storyline_id:
            raise KeyError(storyline_id)
        lone = StorylineState(
            topic.id, np.array([topic.number], np.int32), {}, topic.documents, topic.hours, topic.sources
        )
        lone.note(topic)
        lone.outlets = topic.outlets
        return lone

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys(topic.storyline_id for topic in self._topics.values()))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def of(self, topic: TopicState) -> StorylineState:
        return self[topic.storyline_id]

    def follow(self, storyline_id: str) -> StorylineState | None:
        """The storyline with this id, or the one that it was lately merged into."""
        while storyline_id in self.survivors:
            storyline_id = self.survivors[storyline_id]
        return self.get(storyline_id)

    def is_taken(self, storyline_id: str) -> bool:
        return storyline_id in self.kept or storyline_id in self.survivors or storyline_id in self.homes

    def topics_in(self, storyline: StorylineState) -> list[TopicState]:
        return [self._topics[number] for number in storyline.numbers.tolist()]

    def kept_for(self, topic_id: str) -> StorylineState | None:
        """The storyline of a live or a past topic, unless the topic is all that there is to it."""
        topic = self._topics_by_id.get(topic_id)
        storyline_id = topic.storyline_id if topic else self.homes.get(topic_id)
        return self.kept.get(storyline_id) if storyline_id else None

    def goes_whole(self, storyline: StorylineState, leaving: int) -> bool:
        """Whether so many topics are all that the model may move. Placed and past topics then go with them."""
        placed = sum(topic.is_placed for topic in self.topics_in(storyline)) if storyline.has_placed else 0
        return leaving + placed == len(storyline.numbers)

    def may_link(self, topic: TopicState, storyline: StorylineState) -> bool:
        if topic.storyline_id == storyline.id:
            return True
        if topic.is_placed or not storyline.sides:
            return not topic.is_placed
        origin = self.of(topic)
        return not storyline.bars(origin.sides if self.goes_whole(origin, 1) else topic.sides)

    def in_merge(self, survivor: TopicState, other: TopicState) -> tuple[TopicState, StorylineState]:
        """Which of two merging topics gives up its storyline, and for which."""
        own, others = self.of(survivor), self.of(other)
        is_own_kept = (survivor.is_placed, own.size) >= (other.is_placed, others.size)
        return (other, own) if is_own_kept else (survivor, others)

    def may_merge(self, topic: TopicState, other: TopicState) -> bool:
        if not (self._is_edited(topic) and self._is_edited(other)):
            return True
        return self.may_link(*self.in_merge(topic, other)) and self.may_link(*self.in_merge(other, topic))

    def _is_edited(self, topic: TopicState) -> bool:
        kept = self.kept.get(topic.storyline_id)
        return bool(topic.is_placed or (kept or topic).sides)

    def count(self, topic_id: str, documents: int, time: float, source: str | None) -> None:
        """A live or a past topic has gained a document, or lost one if `documents` is -1."""
        if storyline := self.kept_for(topic_id):
            storyline.count(documents, {int(time // HOUR): 1}, {} if source is None else {source: 1})
            if past := storyline.past.get(topic_id):
                past.documents += documents
            elif documents > 0:
                storyline.note(self._topics_by_id[topic_id])

    def settle(self, topic_id: str) -> StorylineState | None:
        """Correct the storyline of a topic that has lost documents. Returns it, if it is kept."""
        if storyline := self.kept_for(topic_id):
            if topic_id in storyline.past and storyline.past[topic_id].documents <= 0:
                del storyline.past[topic_id], self.homes[topic_id]
            self.recount(storyline)
        return storyline

    def open(self, storyline_id: str) -> StorylineState:
        """It must be given a topic at once."""
        return StorylineState(storyline_id, np.zeros(0, np.int32))

    def add(self, topics: list[TopicState], storyline: StorylineState) -> None:
        """The topics are new, or have been taken out of their storyline."""
        self._keep(storyline)
        self._number(storyline, np.append(storyline.numbers, np.array([topic.number for topic in topics], np.int32)))
        for topic in topics:
            topic.storyline_id = storyline.id
            storyline.count(topic.documents, topic.hours, topic.sources)
            storyline.note(topic)

    def take(self, topics: list[TopicState], storyline: StorylineState) -> None:
        """Take out some of a storyline's topics, but not all."""
        self._number(storyline, storyline.numbers[~np.isin(storyline.numbers, [topic.number for topic in topics])])
        for topic in topics:
            storyline.count(-topic.documents, topic.hours, topic.sources)
        self.recount(storyline)

    def merge(self, storyline: StorylineState, into: StorylineState) -> None:
        self._keep(into)
        self._drop(storyline)
        self._number(into, np.append(into.numbers, storyline.numbers))
        into.count(storyline.documents, storyline.hours, storyline.sources)
        for topic in self.topics_in(storyline):
            topic.storyline_id = into.id
            into.note(topic)
            if storyline.topic_count == 1:
                topic.former_storylines += (storyline.id,)
        for past in storyline.past.values():
            into.past[past.id], self.homes[past.id] = past, into.id
        if storyline.past:
            self.recount(into)
        storyline.merged_into = into.id
        self.lead([storyline.id], into)

    def lead(self, merged_ids: list[str], to: StorylineState) -> None:
        self.survivors.pop(to.id, None)  # An older release may have used an id twice.
        self.survivors |= dict.fromkeys(merged_ids, to.id)
        while len(self.survivors) > _REMEMBERED_MERGES:
            del self.survivors[next(iter(self.survivors))]

    def forget(self, topic: TopicState) -> None:
        """A topic that still has documents becomes a past one. A merged one has given them to its survivor."""
        if storyline := self.kept.get(topic.storyline_id):
            self._number(storyline, storyline.numbers[storyline.numbers != topic.number])
            self.chains.set(np.array([topic.number], np.int32))
            if topic.documents:
                past = PastTopic(
                    topic.id, topic.documents, topic.first_seen, topic.last_seen, topic.confirmed, topic.sides
                )
                storyline.past[topic.id], self.homes[topic.id] = past, storyline.id
            if topic.merged_into:
                storyline.note(self._topics_by_id[topic.merged_into])
                self.tidy(storyline)
            else:
                self.recount(storyline)

    def recount(self, storyline: StorylineState) -> None:
        """Work out again what `note` can only make grow."""
        storyline.first_seen, storyline.last_seen, storyline.main_rank = math.inf, -math.inf, (-1, 0.0)
        storyline.confirmed, storyline.has_placed, storyline.sides = False, False, ()
        for topic in self.topics_in(storyline):
            storyline.note(topic)
        for past in storyline.past.values():
            storyline.note(past)
        if storyline.past and storyline.hours:
            # A past topic's dates stay as they were when its documents are erased. The hours are exact.
            storyline.first_seen = max(storyline.first_seen, float(min(storyline.hours) * HOUR))
            if storyline.last_seen // HOUR > (last := max(storyline.hours)):
                storyline.last_seen = max(storyline.first_seen, float(last * HOUR))
        self.tidy(storyline)

    def tidy(self, storyline: StorylineState) -> None:
        """Stop keeping a storyline that has no live topic, or that its one topic can stand for."""
        numbers = storyline.numbers
        if not len(numbers) or (storyline.topic_count == 1 and self._topics[int(numbers[0])].id == storyline.id):
            self._drop(storyline)

    def _number(self, storyline: StorylineState, numbers: Numbers) -> None:
        storyline.numbers = numbers
        self.chains.set(numbers[::-1])

    def _keep(self, storyline: StorylineState) -> None:
        if storyline.id not in self.kept:
            # Until now these were its topic's own.
            storyline.hours, storyline.sources = dict(storyline.hours), dict(storyline.sources)
            self.register.add(storyline)

    def _drop(self, storyline: StorylineState) -> None:
        if (number := self.register.number_of(storyline.id)) is not None:
            self.register.free(number)
            for topic_id in storyline.past:
                del self.homes[topic_id]

    def as_arrays(self, name: str) -> NamedArrays:
        yield from self.register.as_arrays(name)
        yield f"{name}/chains", self.chains.links
        yield from as_pages(f"{name}/homes", self.homes.items())
        yield from as_pages(f"{name}/survivors", self.survivors.items())

    def restore(self, name: str, arrays: Arrays) -> None:
        self.register.restore(name, arrays)
        self.chains = Chains(arrays[f"{name}/chains"])
        self.homes = {id: home for page in pages_in(arrays, f"{name}/homes") for id, home in page}
        self.survivors = {id: survivor for page in pages_in(arrays, f"{name}/survivors") for id, survivor in page}
