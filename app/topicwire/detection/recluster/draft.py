"""A scratch copy of who is in which topic, for the nightly step to work on."""

import copy

import numpy as np
from numpy.typing import NDArray

from topicwire.detection.scoring.signals import Probe
from topicwire.detection.state.arrays import RecordArray
from topicwire.detection.state.stream import StreamState
from topicwire.detection.state.vectors import MOST_ENTRIES, MOST_TERMS
from topicwire.detection.state.vocabulary import log_documents
from topicwire.detection.state.window import NONE, ROW


class Draft:
    """Rows move freely here, and only the net change becomes events. The stream's own state is never touched.

    `fresh_rows` are the documents filed since the last step. Only their topics, and topics near them, are looked at.
    """

    def __init__(self, state: StreamState) -> None:
        self.state = state
        self.window = copy.copy(state.window)
        self.window.rows, self.window.newest = RecordArray(ROW), state.window.newest.copy()
        self.window.rows.extend(state.window.rows.used)
        rows = self.window.rows.used
        self.fresh_rows = np.flatnonzero((rows["serial"] > state.reviewed) & (rows["topic"] != NONE)).astype(np.int32)
        self.changed = dict.fromkeys(rows["topic"][self.fresh_rows].tolist())
        self._next_number = len(state.topics) + len(state.free_numbers)
        self._apart = {
            story.number: {state.topics_by_id[other].number for other in story.apart if other in state.topics_by_id}
            for story in state.topics.values()
            if story.is_edited
        }

    def take_changed(self) -> list[int]:
        """The topics that have gained or lost rows since the last call."""
        changed, self.changed = list(self.changed), {}
        return changed

    def has_rows(self, topic: int) -> bool:
        return bool(self.window.newest[topic] != NONE)

    def new_topic(self) -> int:
        self._next_number += 1
        return self._next_number - 1

    def may_leave(self, topic: int) -> bool:
        """What an editor has put together stays together."""
        return topic not in self._apart

    def may_join(self, topic: int, other: int) -> bool:
        """What an editor has parted stays apart."""
        return other not in self._apart.get(topic, ())

    def move(self, rows: NDArray[np.int32], topic: int) -> None:
        """Move those of the rows that editors' corrections allow."""
        formers = self.window.rows.array["topic"][rows].tolist()
        allowed = [former != topic and self.may_leave(former) for former in formers]
        self.changed.update({former: None for former, moves in zip(formers, allowed, strict=True) if moves})
        if any(allowed):
            self.changed[topic] = None
            self.window.move(rows[allowed], topic)

    def merge(self, topic: int, into: int) -> None:
        self.window.move(self.window.rows_of(topic), into)
        self.changed[into] = None
        if topic in self._apart:
            parted = self._apart.pop(topic)
            self._apart.setdefault(into, set()).update(parted)
            for other in parted & self._apart.keys():
                self._apart[other].add(into)

    def topic_probe(self, topic: int) -> Probe:
        """A topic's centroid, at the time of its middle document."""
        rows = self.window.rows_of(topic, MOST_ENTRIES)
        if len(rows) == 1:
            return self.probe(rows[0])
        vector, weights, closeness = self.state.centroid(rows, MOST_TERMS)
        middle = self.window.rows.array[rows[len(closeness) // 2]]
        return Probe(vector, weights / vector["body"], float(middle["time"]))

    def idfs(self, slots: NDArray[np.int32]) -> NDArray[np.float32]:
        vocabulary = self.state.vocabulary
        log_uses: NDArray[np.float32] = vocabulary.statistics.array["log_uses"][slots]
        return np.float32(log_documents(vocabulary.documents)) - log_uses

    def probe(self, row: int) -> Probe:
        vector = self.window.vector(row)
        return Probe(vector, self.idfs(vector["slot"]), float(self.window.rows.array[row]["time"]))
