"""What the labels say of a run's topics, and of the choices that it faces."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from topicwire.detection.state.stream import StreamState
from topicwire.detection.state.window import Window
from topicwire.domain.assignment import Assignment
from topicwire.domain.event import Notice

Labels = Counter[str]


class Truth:
    """The labels of each topic's documents, at one level: events or storylines. A document may have none.

    Two small pieces of a long affair gain almost nothing by joining, yet an affair is only ever built of such joins.
    `patience` makes up for that: at 1, a label counts as being no larger than what the two groups have of it.
    """

    def __init__(self, labels: Mapping[str, str], patience: float = 0.0) -> None:
        self.labels, self._patience = labels, patience
        self.sizes = Counter(labels.values())
        self.seen: set[str] = set()
        self.by_topic: dict[str, Labels] = defaultdict(Counter)

    def record(self, assignment: Assignment) -> None:
        if (label := self.labels.get(assignment.id)) is not None:
            self.seen.add(label)
            self.by_topic[assignment.topic_id or ""][label] += 1

    def follow(self, notice: Notice) -> None:
        data = notice.data
        if notice.type == "topic.merged":
            self.by_topic[data["merged_into"]] += self.by_topic.pop(data["topic_id"], Counter())
        elif "document_ids" in data:
            labels = Counter(self.labels[id] for id in data["document_ids"] if id in self.labels)
            self.by_topic[data.get("from_topic_id", data["topic_id"])] -= labels
            self.by_topic[data.get("new_topic_id", data["topic_id"])] += labels

    def main(self, topic_id: str) -> str | None:
        """The label that most of a topic has."""
        labels = self.by_topic[topic_id]
        return max(labels, key=labels.__getitem__, default=None)

    def of(self, state: StreamState, window: Window, topics: Iterable[int]) -> Labels:
        """The labels in some topics, as `window` has them."""
        labels: list[str | None] = []
        for topic in topics:
            for row in window.rows_of(topic).tolist():
                if member := state.members[row]:
                    labels.append(self.labels.get(member.id))
                else:
                    labels.append(self.main(state.topic_of(row).id))
        return Counter(filter(None, labels))

    def gain(self, one: Labels, other: Labels) -> float:
        """What joining two groups adds to the sum of all documents' precisions and recalls, as B-cubed counts them.

        >>> truth = Truth({"1": "ferry", "2": "ferry", "3": "chess"})
        >>> truth.gain(Counter(["ferry"]), Counter(["ferry"])), truth.gain(Counter(["ferry"]), Counter(["chess"]))
        (1.0, -1.0)
        """
        if not one or not other:
            return 0.0
        recall = sum(2 * n * other[label] / self._size(label, n + other[label]) for label, n in one.items())
        own, others, both = _overlap(one, one), _overlap(other, other), _overlap(one, other)
        joined = (own + others + 2 * both) / (one.total() + other.total())
        return recall + joined - own / one.total() - others / other.total()

    def _size(self, label: str, at_hand: int) -> float:
        return float(self.sizes[label] ** (1 - self._patience) * at_hand**self._patience)


def _overlap(one: Labels, other: Labels) -> int:
    return sum(count * other[label] for label, count in one.items())
