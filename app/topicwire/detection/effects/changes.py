"""What applying effects has changed, as a stream's readers need to know it."""

from dataclasses import dataclass, field
from typing import Any

from topicwire.detection.state.topics import TopicState
from topicwire.domain.event import EventType, Notice


@dataclass(slots=True)
class Changes:
    """`notices` are in the order in which they happened. `topics` are those whose summaries have changed, by id.

    `moves` gives documents their new topics, by id. A merge is not among them: it makes one id an alias of another.
    """

    notices: list[Notice] = field(default_factory=list)
    topics: dict[str, TopicState] = field(default_factory=dict)
    moves: dict[str, str] = field(default_factory=dict)

    def announce(self, event: EventType, **data: Any) -> None:
        self.notices.append(Notice(event, data))

    def touch(self, topic: TopicState) -> None:
        self.topics[topic.id] = topic

    def extend(self, later: "Changes") -> None:
        self.notices += later.notices
        self.topics |= later.topics
        self.moves |= later.moves
