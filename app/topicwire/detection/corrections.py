"""An editor's merge, split or move, checked and turned into an effect. It only reads the state."""

import xxhash

from topicwire.detection.effects.kinds import Joined, Parted, Placed
from topicwire.detection.state.stream import StreamState
from topicwire.detection.state.topics import TopicState


class CorrectionError(ValueError):
    """The correction cannot be made. The message is for the editor."""


def editors_merge(state: StreamState, topic_id: str, other_id: str) -> Joined:
    if _known(state, topic_id) is _known(state, other_id):
        raise CorrectionError("These are one topic already.")
    return Joined([topic_id, other_id])


def editors_split(state: StreamState, topic_id: str, document_ids: list[str]) -> Parted:
    topic, leaving = _known(state, topic_id), dict.fromkeys(document_ids)
    members = [member.id for row in state.window.rows_of(topic.number).tolist() if (member := state.members[row])]
    if strangers := leaving.keys() - members:
        raise CorrectionError(
            f"Document {min(strangers)!r} is not in this topic, or is older than the stream's window "
            f"of {state.settings.window_days} days."
        )
    if not 0 < len(leaving) < topic.documents:
        raise CorrectionError("A split must take some of the topic's documents, and leave some.")
    # Documents from before the window cannot move, so the id stays with them.
    chosen_stay = len(members) == topic.documents and _keeps_id(state, topic, set(leaving))
    if chosen_stay:
        leaving = dict.fromkeys(member for member in members if member not in leaving)
    return Parted(topic_id, part_id(state, topic_id, min(leaving)), list(leaving), are_chosen=not chosen_stay)


def editors_move(state: StreamState, topic_id: str, storyline_id: str | None) -> Placed:
    _known(state, topic_id)
    if storyline_id is not None and storyline_id not in state.storylines:
        raise CorrectionError(
            f"Storyline {storyline_id} is empty, or has been archived for over {state.settings.revive_days} days."
        )
    return Placed(topic_id, storyline_id)


def movable_by_original(state: StreamState, topic_id: str) -> dict[str, list[str]]:
    """The ids that a split can take, each under the id of the document that it copies, or else its own."""
    groups: dict[str, list[str]] = {}
    if topic := state.topics_by_id.get(topic_id):
        for member in filter(None, (state.members[row] for row in state.window.rows_of(topic.number).tolist())):
            groups.setdefault(member.duplicate_of or member.id, []).append(member.id)
    return groups


def _keeps_id(state: StreamState, topic: TopicState, chosen: set[str]) -> bool:
    """The larger part does. But if the split undoes a merge, the id stays with the story that it had before."""
    rows = state.window.rows_of(topic.number)
    serials = zip(rows.tolist(), state.window.rows.array["serial"][rows].tolist(), strict=True)
    filed = {member.id: member.first_serial or serial for row, serial in serials if (member := state.members[row])}
    absorbed = {document_id for alias in topic.aliases for document_id in alias.document_ids}
    for alias in reversed(topic.aliases):
        own = [id in chosen for id, serial in filed.items() if serial <= alias.filed and id not in absorbed]
        if own and alias.document_ids and (has_own := 2 * sum(own) > len(own)) != alias.is_mostly_in(chosen):
            return has_own
    return 2 * len(chosen) > len(filed)


def part_id(state: StreamState, topic_id: str, document_id: str) -> str:
    """The id for a part of a topic. Two workers with the same plan give it the same one."""
    return xxhash.xxh3_64_hexdigest(f"{topic_id}\n{document_id}\n{state.filed}\n{state.splits}".encode())


def _known(state: StreamState, topic_id: str) -> TopicState:
    if topic_id not in state.topics_by_id:
        raise CorrectionError(
            f"Topic {topic_id} is empty, or has been archived for over {state.settings.revive_days} days."
        )
    return state.topics_by_id[topic_id]
