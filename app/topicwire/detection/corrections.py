"""An editor's merge or split, checked and turned into an effect. It only reads the state."""

import xxhash

from topicwire.detection.effects.kinds import Merged, Split
from topicwire.detection.state.stream import StreamState
from topicwire.detection.state.topics import TopicState


class CorrectionError(ValueError):
    """The correction cannot be made. The message is for the editor."""


def editors_merge(state: StreamState, topic_id: str, other_id: str) -> Merged:
    if _known(state, topic_id) is _known(state, other_id):
        raise CorrectionError("These are one topic already.")
    return Merged([topic_id, other_id], by_editor=True)


def editors_split(state: StreamState, topic_id: str, document_ids: list[str]) -> Split:
    topic, leaving = _known(state, topic_id), dict.fromkeys(document_ids)
    members = [member.id for row in state.window.rows_of(topic.number).tolist() if (member := state.members[row])]
    if strangers := leaving.keys() - members:
        raise CorrectionError(
            f"Document {min(strangers)!r} is not in this topic, or is older than the stream's window "
            f"of {state.settings.window_days} days."
        )
    if not 0 < len(leaving) < topic.documents:
        raise CorrectionError("A split must take some of the topic's documents, and leave some.")
    # The larger part keeps the id, unless the other has documents from before the window, which cannot move.
    if 2 * len(leaving) > len(members) == topic.documents:
        leaving = dict.fromkeys(member for member in members if member not in leaving)
    return Split(topic_id, part_id(state, topic_id, min(leaving)), list(leaving), by_editor=True)


def part_id(state: StreamState, topic_id: str, document_id: str) -> str:
    """The id for a part of a topic. Two workers with the same plan give it the same one."""
    return xxhash.xxh3_64_hexdigest(f"{topic_id}\n{document_id}\n{state.filed}\n{state.splits}".encode())


def _known(state: StreamState, topic_id: str) -> TopicState:
    if topic_id not in state.topics_by_id:
        raise CorrectionError(
            f"Topic {topic_id} is empty, or has been archived for over {state.settings.revive_days} days."
        )
    return state.topics_by_id[topic_id]
