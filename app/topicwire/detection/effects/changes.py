"""What applying effects has changed, as a stream's readers need to know it."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from topicwire.detection.state.storylines import StorylineState
from topicwire.detection.state.topics import TopicState
from topicwire.domain.event import EventType, Notice


class Link(NamedTuple):
    """A topic's change of storyline. One that starts comes from its own id, and one that is merged goes back to it."""

    topic_id: str
    from_id: str
    to_id: str


@dataclass(slots=True)
class Changes:
    """`notices` are in the order in which they happened. `topics` are those whose summaries have changed, by id.

    `moves` gives documents their new topics, by id. A merge is not among them: it makes one id an alias of another.
    `storylines` are those whose totals have changed, except that a topic which stays alone stands for its own.
    """

    notices: list[Notice] = field(default_factory=list)
    topics: dict[str, TopicState] = field(default_factory=dict)
    moves: dict[str, str] = field(default_factory=dict)
    storylines: dict[str, StorylineState] = field(default_factory=dict)
    links: list[Link] = field(default_factory=list)

    def announce(self, event: EventType, **data: Any) -> None:
        self.notices.append(Notice(event, data))

    def touch(self, topic: TopicState) -> None:
        self.topics[topic.id] = topic

    def extend(self, later: "Changes") -> None:
        self.notices += later.notices
        self.topics |= later.topics
        self.moves |= later.moves
        self.storylines |= later.storylines
        self.links += later.links
