"""How topics come to storylines, and leave them."""

import xxhash

from topicwire.detection.effects.changes import Changes, Link
from topicwire.detection.effects.kinds import Linked, Placed
from topicwire.detection.state.storylines import StorylineState
from topicwire.detection.state.stream import StreamState
from topicwire.detection.state.topics import TopicState


def apply_link(state: StreamState, changes: Changes, linked: Linked) -> None:
    storylines = state.storylines
    by_origin: dict[str, list[TopicState]] = {}
    for topic in filter(None, map(state.topics_by_id.get, dict.fromkeys(linked.topic_ids))):
        if not topic.is_placed:
            by_origin.setdefault(topic.storyline_id, []).append(topic)
    groups = [(storylines[storyline_id], topics) for storyline_id, topics in by_origin.items()]
    if linked.storyline_id is not None:
        target = storylines.follow(linked.storyline_id)
    elif whole := [origin for origin, topics in groups if storylines.goes_whole(origin, len(topics))]:
        target = max(whole, key=lambda origin: origin.size)  # As good as a new one, and readers know its id.
    else:
        target = _found(state, groups[0][1][0]) if groups else None
    if target is None:
        return
    for origin, topics in groups:
        if origin.id != target.id:
            allowed = [topic for topic in topics if not target.bars(topic.sides)]
            is_whole = storylines.goes_whole(origin, len(allowed))
            if allowed and not (is_whole and target.bars(origin.sides)):
                _bring(state, changes, allowed, origin, target, is_whole)


def apply_placing(state: StreamState, changes: Changes, placed: Placed) -> None:
    storylines, topic = state.storylines, state.topics_by_id[placed.topic_id]
    origin = storylines.of(topic)
    if placed.storyline_id is not None:
        target = storylines[placed.storyline_id]
    else:
        target = origin if origin.topic_count == 1 else _found(state, topic)
    topic.is_placed = True
    changes.touch(topic)
    if target.id == origin.id:
        origin.note(topic)
        return
    if origin.topic_count > 1:
        side = state.constraints.next_number()
        for other in storylines.topics_in(origin):
            other.sides += (side if other is topic else -side,)
            changes.touch(other)
        for past in origin.past.values():
            past.sides += (-side,)
    _overrule(state, changes, topic, origin, target)


def start_in(state: StreamState, changes: Changes, topic: TopicState, storyline_id: str) -> None:
    """A topic that has just been opened starts in an existing storyline, if that is still there."""
    if storyline_id != topic.id and (storyline := state.storylines.follow(storyline_id)):
        topic.is_id_unused = True
        state.storylines.add([topic], storyline)
        changes.links.append(Link(topic.id, topic.id, storyline.id))


def announce_start(changes: Changes, topic: TopicState) -> None:
    if topic.storyline_id != topic.id:
        changes.announce("storyline.changed", storyline_id=topic.storyline_id, topic_ids=[topic.id], merged_ids=[])


def unite(state: StreamState, changes: Changes, survivor: TopicState, absorbed: TopicState) -> None:
    """Put two topics that are about to merge in one storyline."""
    storylines = state.storylines
    if survivor.storyline_id != absorbed.storyline_id:
        topic, target = storylines.in_merge(survivor, absorbed)
        origin = storylines.of(topic)
        if state.may_link(topic, target):
            _bring(state, changes, [topic], origin, target, storylines.goes_whole(origin, 1), absorbed)
        else:
            _overrule(state, changes, topic, origin, target, absorbed)
    changes.links.append(Link(absorbed.id, absorbed.storyline_id, absorbed.id))


def settle_storyline(state: StreamState, changes: Changes, topic_id: str) -> None:
    """After a live or a past topic has lost documents."""
    if storyline := state.storylines.settle(topic_id):
        changes.storylines[storyline.id] = storyline


def forget(state: StreamState, changes: Changes, topic: TopicState) -> None:
    """Forget a topic. Its storyline may end with it, and readers need its last state."""
    if storyline := state.storylines.kept_for(topic.id):
        changes.storylines[storyline.id] = storyline
    state.forget_topic(topic)


def _overrule(
    state: StreamState,
    changes: Changes,
    topic: TopicState,
    origin: StorylineState,
    target: StorylineState,
    unnamed: TopicState | None = None,
) -> None:
    """Move one topic for an editor, whatever was said of it before."""
    topic.sides = tuple(side for side in topic.sides if not target.bars([side]))
    _bring(state, changes, [topic], origin, target, origin.topic_count == 1, unnamed)


def _found(state: StreamState, topic: TopicState) -> StorylineState:
    """A new storyline. An id that has been used goes on leading to where it did."""
    fresh_id = xxhash.xxh3_64_hexdigest(f"{topic.id}\n{topic.storyline_id}\n{state.constraints.next_number()}".encode())
    storyline_id, topic.is_id_unused = topic.id if topic.is_id_unused else fresh_id, False
    return state.storylines.open(storyline_id)


def _bring(
    state: StreamState,
    changes: Changes,
    topics: list[TopicState],
    origin: StorylineState,
    target: StorylineState,
    is_whole: bool,
    unnamed: TopicState | None = None,
) -> None:
    """Move some topics, or all of their storyline. `unnamed` is about to be merged away, so no notice names it."""
    storylines = state.storylines
    if is_whole:
        topics, merged_ids = storylines.topics_in(origin), [origin.id]
        storylines.merge(origin, target)
    else:
        storylines.take(topics, origin)
        storylines.add(topics, target)
        merged_ids = [id for topic in topics for id in topic.former_storylines if id != target.id]
        storylines.lead(merged_ids, target)
    for topic in topics:
        changes.touch(topic)
    moved = [*(origin.past if is_whole else ()), *(topic.id for topic in topics)]
    changes.links += [Link(topic_id, origin.id, target.id) for topic_id in moved]
    changes.storylines |= {origin.id: origin, target.id: target}
    named = [topic_id for topic_id in moved if not unnamed or topic_id != unnamed.id]
    if named or merged_ids:
        changes.announce("storyline.changed", storyline_id=target.id, topic_ids=named, merged_ids=merged_ids)
    if not unnamed:
        storylines.tidy(target)
