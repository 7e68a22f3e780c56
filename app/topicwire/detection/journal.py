"""The journal: effects as bytes, so that a store can keep them and other processes can follow.

An entry is a line of JSON, and then the arrays whose lengths it gives.
"""

import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from typing import Any, NamedTuple, get_args

import numpy as np
import orjson

from topicwire.detection.effects.changes import Changes, Link
from topicwire.detection.effects.kinds import Effect
from topicwire.detection.engine import Engine
from topicwire.detection.state.stream import StreamState
from topicwire.detection.storylines import has_active_topic, totals_of
from topicwire.domain.event import EventType, Notice
from topicwire.domain.old_formats import stored_effect
from topicwire.domain.settings import StreamSettings
from topicwire.domain.storyline import Storyline
from topicwire.domain.topic import Topic
from topicwire.text.terms import TERM

_KINDS = {kind.__name__: kind for kind in get_args(Effect)}
_ARRAYS: dict[str, np.dtype[Any]] = {
    "terms": TERM,
    "fingerprints": np.dtype("<i8"),
    "keys": np.dtype("<i8"),
    "lost_keys": np.dtype("<i8"),
    "outline": np.dtype("<i4"),
    "embedding": np.dtype("i1"),
    "references": np.dtype("i1"),
}


def encode_effects(effects: list[Effect]) -> bytes:
    records, arrays = [], []
    for effect in effects:
        values = {field.name: getattr(effect, field.name) for field in fields(effect)}
        for name in filter(values.__contains__, _ARRAYS):
            arrays.append(values[name].tobytes())
            values[name] = len(arrays[-1])
        records.append([type(effect).__name__, values])
    return b"".join([orjson.dumps(records), b"\n", *arrays]) if effects else b""


def decode_effects(entry: bytes) -> list[Effect]:
    data = io.BytesIO(entry)
    effects = []
    for kind, values in orjson.loads(data.readline() or b"[]"):
        for name in filter(values.__contains__, _ARRAYS):
            # Writable, like the arrays that were encoded: a read-only one would compile every kernel a second time.
            values[name] = np.frombuffer(bytearray(data.read(values[name])), _ARRAYS[name])
        effects.append(_KINDS[kind](**stored_effect(kind, values)))
    return effects


class News(NamedTuple):
    """Changes, with each topic's summary and its heat (see `trend_at`) as they are now.

    `storylines` has the same for each changed storyline, without words. It is None for one of fewer than two topics.
    """

    topics: list[tuple[Topic, float]]
    notices: list[Notice]
    moves: dict[str, str]
    storylines: Mapping[str, tuple[Storyline, float] | None] = {}
    links: Sequence[Link] = ()


class JournalledEngine(Engine):
    """An engine that keeps the effects that it applies, and their changes, until a commit takes them."""

    def __init__(self, state: StreamState | None = None) -> None:
        super().__init__(state or StreamState(StreamSettings()))
        self._effects: list[Effect] = []
        self._changes = Changes()

    def apply(self, effects: Iterable[Effect]) -> Changes:
        effects = list(effects)
        changes = super().apply(effects)
        self._effects += effects
        self._changes.extend(changes)
        return changes

    def announce(self, event: EventType, **data: Any) -> None:
        """An event of the service's own, in order with those of the effects."""
        self._changes.announce(event, **data)

    def tell_of(self, changes: Changes) -> None:
        """Add to the news what no effect has brought about."""
        self._changes.extend(changes)

    def take_entry(self) -> bytes:
        """The journal's entry for all that was applied since the last call."""
        effects, self._effects = self._effects, []
        return encode_effects(effects)

    def take_news(self) -> News:
        """What has changed since the last call."""
        changes, self._changes = self._changes, Changes()
        # Those that were put away and used again are other objects by now.
        changes.topics = {id: self.state.topics_by_id.get(id) or one for id, one in changes.topics.items()}
        changes.storylines = {id: self.state.storylines.kept.get(id) or one for id, one in changes.storylines.items()}
        topics = [(self.summary(topic), topic.heat) for topic in changes.topics.values()]
        # These spare a post to a large storyline the search for an active topic.
        active = {topic.storyline_id for topic in changes.topics.values() if topic.status == "active"}
        storylines: dict[str, tuple[Storyline, float] | None] = dict.fromkeys(changes.storylines)
        for one in changes.storylines.values():
            if one.topic_count > 1 and not one.merged_into:
                is_active = one.id in active or has_active_topic(self.state, one)
                storylines[one.id] = totals_of(self.state, one, is_active), one.heat
        return News(topics, changes.notices, changes.moves, storylines, changes.links)

    def replay(self, entry: bytes) -> None:
        """Apply what another process decided, and has told of."""
        super().apply(decode_effects(entry))
