"""A still: a stream's state at one moment, on which a night is planned while documents go on arriving."""

from copy import deepcopy
from dataclasses import fields
from operator import attrgetter
from typing import Any

from topicwire.detection.state.stream import StreamState
from topicwire.detection.state.topics import TopicState

_topic_values = attrgetter(*(field.name for field in fields(TopicState)))


def still_of(state: StreamState) -> StreamState:
    """It is good for `plan_night` only. It shares most of its memory with the state.

    The window's entries are shared, since they are only ever added to. So are the members, of which a plan reads only
    the ids, and what it does not read at all: forms, fingerprints, templates, outlets, and the counts in topics.
    """
    shared = (state.window.entries.array, state.vocabulary.forms, state.fingerprints, state.templates, state.outlets)
    # `deepcopy` takes what it finds here as already copied.
    copies: dict[int, Any] = {id(part): part for part in shared}
    topics = {number: TopicState(*_topic_values(topic)) for number, topic in state.topics.items()}
    no_groups: list[Any] = []
    for topic in topics.values():
        topic.groups = deepcopy(topic.groups, copies) if topic.groups else no_groups
    by_id = {topic.id: topic for topic in topics.values()}
    copies[id(state.topics)], copies[id(state.topics_by_id)] = topics, by_id
    copies[id(state.storylines)] = state.storylines.copy_for(topics, by_id)
    copies[id(state.members)], copies[id(state.rows_by_id)] = list(state.members), dict(state.rows_by_id)
    return deepcopy(state, copies)
