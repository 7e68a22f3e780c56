"""How an editor's merge or split is carried out, and becomes constraints on the documents concerned."""

from topicwire.detection.effects.changes import Changes
from topicwire.detection.effects.kinds import Joined, Parted
from topicwire.detection.effects.topics import members_in, merge_topics, split_off
from topicwire.detection.state.stream import StreamState
from topicwire.detection.state.table import PINNED
from topicwire.detection.state.topics import Alias, TopicState


def apply_join(state: StreamState, changes: Changes, joined: Joined) -> None:
    regroup(state, changes)
    topics = [state.topics_by_id[topic_id] for topic_id in joined.topic_ids]
    for topic in topics:
        state.constraints.cover(topic.groups, state.document_ids(topic))
    state.constraints.tie([group for topic in topics for group in topic.groups])
    merge_topics(state, changes, topics, is_forced=True)


def apply_parting(state: StreamState, changes: Changes, parted: Parted) -> None:
    regroup(state, changes)
    topic, leaving = state.topics_by_id[parted.topic_id], set(parted.document_ids)
    state.constraints.cover(topic.groups, state.document_ids(topic))
    # Each alias as it is now: the split takes the leaving documents off its list.
    aliases = [(alias, alias.document_ids) for alias in topic.aliases]
    following = {alias.id for alias in topic.aliases if alias.is_mostly_in(leaving)}
    members = members_in(state, topic, parted.document_ids)
    part = split_off(state, changes, topic, parted, members)
    chosen, rest = (part, topic) if parted.are_chosen else (topic, part)
    state.constraints.tie(chosen.groups)
    state.constraints.part(chosen.groups, rest.groups)
    if following:
        _restore_aliases(changes, topic, part, aliases, following, leaving)


def _restore_aliases(
    changes: Changes,
    topic: TopicState,
    part: TopicState,
    aliases: list[tuple[Alias, list[str]]],
    following: set[str],
    leaving: set[str],
) -> None:
    """Undo merges: a merged id leads to the side that has most of the documents that it once had."""
    topic.aliases = [alias for alias in topic.aliases if alias.id not in following]
    for alias, document_ids in aliases:
        follows = alias.id in following
        if follows != (alias.merged_into in following):
            alias.merged_into = part.id if follows else topic.id
            changes.announce("topic.merged", topic_id=alias.id, merged_into=alias.merged_into)
            changes.touch(TopicState(alias.id, -1, alias.first_seen, alias.last_seen, "merged", alias.merged_into))
        if follows:
            alias.document_ids = [document_id for document_id in document_ids if document_id in leaving]
            part.aliases.append(alias)
            # Readers find a document through its first topic's id, which has just gone the other way.
            if staying := [id for id in document_ids if id not in leaving and id not in changes.moves]:
                changes.announce("documents.moved", topic_id=topic.id, from_topic_id=alias.id, document_ids=staying)
                changes.moves |= dict.fromkeys(staying, topic.id)


def regroup(state: StreamState, changes: Changes) -> None:
    """Turn format 1's marks on topics into constraints. An edited topic could lose nothing, so it is tied."""
    edited = {topic.id: topic for topic in state.topics.marked(PINNED) if topic.is_edited}
    for topic in edited.values():
        state.constraints.cover(topic.groups, state.document_ids(topic))
        state.constraints.tie(topic.groups)
    for topic in edited.values():
        for other in (edited.keys() & topic.apart) - {topic.id}:
            state.constraints.part(topic.groups, edited[other].groups)
        topic.is_edited, topic.apart = False, []
        changes.touch(topic)


def tie_broad_topics(state: StreamState, changes: Changes) -> None:
    for topic in state.topics.values():
        if topic.documents > 1:
            state.constraints.cover(topic.groups, state.document_ids(topic))
            state.constraints.tie(topic.groups)
            changes.touch(topic)
    state.was_broad = False
