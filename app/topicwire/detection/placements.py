"""Where each document is now, from assignments and events alone."""

from topicwire.domain.assignment import Assignment
from topicwire.domain.event import Event, Notice


class Placements:
    """Follows merges, splits, moves and storylines, as any client of the event log can."""

    def __init__(self) -> None:
        self._topics: dict[str, str | None] = {}
        self._survivors: dict[str, str] = {}
        # By topic, unless it has always been in the storyline of its own id.
        self._storylines: dict[str, str] = {}

    def record(self, assignment: Assignment) -> None:
        # The nightly step that a document sets off may move it before its answer is recorded.
        self._topics.setdefault(assignment.id, assignment.topic_id)

    def follow(self, notice: Notice | Event) -> None:
        data = notice.data
        if notice.type == "topic.merged":
            self._survivors[data["topic_id"]] = data["merged_into"]
        elif notice.type in ("topic.split", "documents.moved"):
            self._topics.update(dict.fromkeys(data["document_ids"], data.get("new_topic_id", data["topic_id"])))
        elif notice.type == "storyline.changed":
            self._storylines.update(dict.fromkeys(data["topic_ids"], data["storyline_id"]))

    def current_storyline_id(self, document_id: str) -> str | None:
        topic_id = self.current_topic_id(document_id)
        return topic_id and self._storylines.get(topic_id, topic_id)

    def current_topic_id(self, document_id: str) -> str | None:
        topic_id = self._topics[document_id]
        while topic_id in self._survivors:
            topic_id = self._survivors[topic_id]
        return topic_id
