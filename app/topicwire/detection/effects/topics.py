"""How topics are merged and split, exchange documents, and change their status.

Each effect checks that it still holds, since documents arrive, and editors correct, while a night is planned.
"""

import numpy as np

from topicwire.detection.effects.changes import Changes
from topicwire.detection.effects.kinds import Merged, Moved, Parted, Split
from topicwire.detection.effects.storylines import announce_start, forget, settle_storyline, start_in, unite
from topicwire.detection.labels import describe
from topicwire.detection.state.constraints import PAST, free_to_move
from topicwire.detection.state.members import Member
from topicwire.detection.state.stream import StreamState
from topicwire.detection.state.topics import LATE, Alias, TopicState, by_seniority


def apply_merge(state: StreamState, changes: Changes, merged: Merged) -> None:
    topics = [state.topics_by_id[topic_id] for topic_id in merged.topic_ids if topic_id in state.topics_by_id]
    if len(topics) > 1:
        merge_topics(state, changes, topics, merged.by_editor).is_edited |= merged.by_editor


def merge_topics(state: StreamState, changes: Changes, topics: list[TopicState], is_forced: bool) -> TopicState:
    """Returns the survivor."""
    survivor, *others = by_seniority(topics)
    for topic in others:
        if is_forced or state.may_merge(survivor, topic):
            _absorb(state, changes, survivor, topic)
    _settle(state, changes, survivor)
    return survivor


def apply_split(state: StreamState, changes: Changes, split: Split) -> None:
    topic = state.topics_by_id.get(split.topic_id)
    if topic is None or split.new_topic_id in state.topics_by_id or (topic.is_edited and not split.by_editor):
        return
    # It was applied before, and a merge has undone it. A merged id never comes back.
    if any(alias.id == split.new_topic_id for alias in topic.aliases):
        return
    members = _movable(state, topic, None, split.document_ids)
    if not members:
        return
    part = split_off(state, changes, topic, split, members)
    if split.by_editor:
        topic.is_edited = part.is_edited = True
        topic.apart.append(part.id)
        part.apart.append(topic.id)


def split_off(
    state: StreamState, changes: Changes, topic: TopicState, split: Split | Parted, members: list[Member]
) -> TopicState:
    part = state.open_topic(split.new_topic_id, members[0].time)
    part.confirmed = topic.confirmed and not (isinstance(split, Split) and split.is_news)
    if split.keeps_storyline:
        part.is_placed, part.sides = topic.is_placed, topic.sides
        start_in(state, changes, part, topic.storyline_id)
    state.splits += 1
    changes.announce("topic.split", topic_id=topic.id, new_topic_id=part.id, document_ids=[m.id for m in members])
    announce_start(changes, part)
    _transfer(state, changes, members, topic, part)
    return part


def apply_move(state: StreamState, changes: Changes, moved: Moved) -> None:
    topic, target = state.topics_by_id.get(moved.from_topic_id), state.topics_by_id.get(moved.topic_id)
    if topic is None or target is None or topic.is_edited:
        return
    if members := _movable(state, topic, target, moved.document_ids):
        changes.announce(
            "documents.moved", topic_id=target.id, from_topic_id=topic.id, document_ids=[m.id for m in members]
        )
        _transfer(state, changes, members, topic, target)


def recount_sources(state: StreamState, changes: Changes) -> None:
    """Count every topic's sources under new aliases."""
    for storyline in state.storylines.kept.values():
        storyline.outlets, changes.storylines[storyline.id] = None, storyline
    for topic in state.topics.values():
        before, topic.outlets = topic.source_count, None
        state.count_outlets(topic)
        if topic.source_count != before:
            changes.touch(topic)
            if topic.status == "active":
                confirm_if_due(state, changes, topic)


def settle_after_loss(state: StreamState, changes: Changes, topic: TopicState) -> None:
    rows = state.window.rows_of(topic.number)
    _forget_lost_documents(state, topic)
    topic.narrow(state.window.rows.array["time"][rows].tolist())
    settle_storyline(state, changes, topic.id)
    _settle(state, changes, topic)
    if _is_stale(state, topic) or not any(state.members[row] for row in rows.tolist()):
        archive(changes, topic)
    if not len(rows):
        forget(state, changes, topic)


def _forget_lost_documents(state: StreamState, topic: TopicState) -> None:
    if topic.groups or topic.aliases:
        present = set(state.document_ids(topic))
        lost = {id for group in topic.groups for id in group.document_ids} - present
        state.constraints.forget(state.constraints.take(topic.groups, lost))
        for alias in topic.aliases:
            alias.document_ids = [id for id in alias.document_ids if id in present]


def _movable(state: StreamState, topic: TopicState, target: TopicState | None, ids: list[str]) -> list[Member]:
    """Those of the documents that editors let go to the target, or to a new topic."""
    free = free_to_move(set(ids), topic.groups, target.groups if target else [])
    return members_in(state, topic, [id for id in ids if id in free])


def members_in(state: StreamState, topic: TopicState, document_ids: list[str]) -> list[Member]:
    """Those of the documents that are still in the topic; none if it would be left empty."""
    rows = (state.rows_by_id.get(document_id) for document_id in document_ids)
    members = [
        member for row in rows if row is not None and (member := state.members[row]) and state.topic_of(row) is topic
    ]
    return members if len(members) < topic.documents else []


def _transfer(
    state: StreamState, changes: Changes, members: list[Member], topic: TopicState, target: TopicState
) -> None:
    state.window.move(np.array([state.rows_by_id[member.id] for member in members], np.int32), target.number)
    target.groups += state.constraints.take(topic.groups, {member.id for member in members})
    for member in members:
        state.add_document(target, member.time, member.source_key, topic.source_names.get(member.source_key or "", ""))
        state.remove_document(topic, member.time, member.source_key)
        topic.remove_language(member.language)
        target.add_language(member.language)
        changes.moves[member.id] = target.id
    topic.headlines = {}  # They may be those of the documents that left.
    target.has_late_documents |= topic.has_late_documents
    update_status(state, changes, target)
    _settle(state, changes, target)
    settle_after_loss(state, changes, topic)


def _absorb(state: StreamState, changes: Changes, survivor: TopicState, topic: TopicState) -> None:
    changes.announce("topic.merged", topic_id=topic.id, merged_into=survivor.id)
    unite(state, changes, survivor, topic)
    if topic.status == "active":
        _reactivate(changes, survivor)
    if PAST not in (ids := state.document_ids(topic)):
        survivor.aliases.append(Alias(topic.id, survivor.id, topic.first_seen, topic.last_seen, state.filed, ids))
    state.window.move(state.window.rows_of(topic.number), survivor.number)
    for other in filter(None, map(state.topics_by_id.get, topic.apart)):
        other.apart.append(survivor.id)
    survivor.absorb(topic)
    forget(state, changes, topic)
    changes.touch(topic)


def _settle(state: StreamState, changes: Changes, topic: TopicState) -> None:
    describe(state, topic)
    state.count_outlets(topic)
    confirm_if_due(state, changes, topic)
    changes.touch(topic)


def confirm_if_due(state: StreamState, changes: Changes, topic: TopicState) -> None:
    if not topic.confirmed and topic.source_count >= state.settings.confirm_sources:
        storyline = state.storylines.of(topic)
        is_follow_up, topic.confirmed = storyline.confirmed, True
        storyline.note(topic)
        changes.announce(
            "topic.confirmed",
            topic_id=topic.id,
            label=topic.shown_label,
            headline=topic.shown_headline,
            source_count=topic.source_count,
            storyline_id=storyline.id,
            is_follow_up=is_follow_up,
        )


def update_status(state: StreamState, changes: Changes, topic: TopicState) -> None:
    """A topic that has gained documents is active, unless all its news is older than the window."""
    if _is_stale(state, topic):
        archive(changes, topic)
    else:
        _reactivate(changes, topic)


def archive_stale(state: StreamState, changes: Changes) -> None:
    for topic in state.topics.marked(LATE):
        if _is_stale(state, topic):
            archive(changes, topic)


def _is_stale(state: StreamState, topic: TopicState) -> bool:
    """Other topics are archived when their last document leaves the window, which for a late one is too late."""
    now = state.clock.now
    return topic.has_late_documents and now is not None and topic.last_seen < now - state.window_seconds


def _reactivate(changes: Changes, topic: TopicState) -> None:
    if topic.status == "archived":
        topic.status = "active"
        changes.announce("topic.reactivated", topic_id=topic.id)


def archive(changes: Changes, topic: TopicState) -> None:
    if topic.status == "active":
        topic.status = "archived"
        changes.announce("topic.archived", topic_id=topic.id)
        changes.touch(topic)
