"""A scratch copy of who is in which topic, for the nightly step to work on."""

import copy

import numpy as np
from numpy.typing import NDArray

from topicwire.detection.scoring.signals import Probe
from topicwire.detection.state.arrays import RecordArray
from topicwire.detection.state.constraints import PAST, Group, are_apart
from topicwire.detection.state.stream import StreamState
from topicwire.detection.state.table import PINNED
from topicwire.detection.state.topics import TopicState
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
        self.window.totals = state.window.totals.copy()
        self.window.rows.extend(state.window.rows.used)
        rows = self.window.rows.used
        self.fresh_rows = np.flatnonzero((rows["serial"] > state.reviewed) & (rows["topic"] != NONE)).astype(np.int32)
        self.changed = dict.fromkeys(rows["topic"][self.fresh_rows].tolist())
        self._next_number = len(state.topics) + len(state.free_numbers)
        places = [place for topic in state.topics.marked(PINNED) for place in _group_rows(state, topic)]
        # In step: each row that an editor has spoken of, its group, and its tie.
        self._rows, self._groups, self._ties = np.array(places, np.int32).reshape(-1, 3).T
        # By row. Where editors have spoken of a copy, their word holds.
        self._originals = _originals_of_copies(state, without=set(self._rows.tolist()))
        self._copies: dict[int, list[int]] = {}
        for row, original in self._originals.items():
            self._copies.setdefault(original, []).append(row)

    def take_changed(self) -> list[int]:
        """The topics that have gained or lost rows since the last call."""
        changed, self.changed = list(self.changed), {}
        return changed

    def has_rows(self, topic: int) -> bool:
        return bool(self.window.newest[topic] != NONE)

    def new_topic(self) -> int:
        self._next_number += 1
        return self._next_number - 1

    def may_join(self, topic: int, other: int) -> bool:
        """What an editor has parted stays apart."""
        one, two = self.state.topics.get(topic), self.state.topics.get(other)
        if one and two and not self.state.storylines.may_merge(one, two):
            return False
        return not len(self._rows) or not are_apart(self._groups_at(self._in(topic)), self._groups_at(self._in(other)))

    def may_move(self, row: int, topic: int) -> bool:
        """Whether a row may go alone: it is tied to no other, and parted from none in the topic."""
        if not len(self._rows) or not (is_own := self._rows == row).any():
            return True
        is_tied = (self._ties > 0) & np.isin(self._ties, self._ties[is_own])
        return not (is_tied & ~is_own).any() and not are_apart(
            self._groups_at(is_own), self._groups_at(self._in(topic))
        )

    def with_whole_ties(self, half: NDArray[np.int32]) -> NDArray[np.int32]:
        """Half of a topic, with each tie on the side that has most of it."""
        for tie in np.unique(self._ties[np.isin(self._rows, half) & (self._ties > 0)]) if len(self._rows) else ():
            tied = self._rows[self._ties == tie]
            half = np.union1d(half, tied) if 2 * np.isin(tied, half).sum() > len(tied) else np.setdiff1d(half, tied)
        return half

    def with_their_copies(self, rows: list[int], topic: int) -> NDArray[np.int32]:
        """Some rows of a topic, with each copy on the side of its original."""
        topic_of = self.window.topic_of
        kept = [row for row in rows if row not in self._originals or topic_of(self._originals[row]) != topic]
        copies = [other for row in kept for other in self._copies.get(row, ()) if topic_of(other) == topic]
        return np.array(kept + copies, np.int32)

    def move(self, rows: NDArray[np.int32], topic: int) -> None:
        """Move those of the rows that editors' corrections allow."""
        for row in rows.tolist():
            if (former := self.window.topic_of(row)) != topic and self.may_move(row, topic):
                self.changed.update({former: None, topic: None})
                self.window.move(np.array([row], np.int32), topic)

    def merge(self, topic: int, into: int) -> None:
        self.window.move(self.window.rows_of(topic), into)
        self.changed[into] = None

    def _in(self, topic: int) -> NDArray[np.bool_]:
        return np.asarray(self.window.rows.array["topic"][self._rows] == topic)

    def _groups_at(self, places: NDArray[np.bool_]) -> list[Group]:
        return [self.state.constraints.groups[number] for number in set(self._groups[places].tolist())]

    def idfs(self, slots: NDArray[np.int32]) -> NDArray[np.float32]:
        vocabulary = self.state.vocabulary
        log_uses: NDArray[np.float32] = vocabulary.statistics.array["log_uses"][slots]
        return np.float32(log_documents(vocabulary.documents)) - log_uses

    def probe(self, row: int) -> Probe:
        vector = self.window.vector(row)
        time, traits = float(self.window.rows.array[row]["time"]), self.window.traits.array[row : row + 1]
        return Probe(vector, self.idfs(vector["slot"]), time, traits)


def _originals_of_copies(state: StreamState, without: set[int]) -> dict[int, int]:
    return {row: original for row, original in state.members.originals().items() if row not in without}


def _group_rows(state: StreamState, topic: TopicState) -> list[tuple[int, int, int]]:
    """Each row of the topic's groups, with the group's number and tie. The signature is the row of past documents."""
    signatures = [row for row in state.window.rows_of(topic.number).tolist() if state.members[row] is None]
    return [
        (row, group.number, group.tie)
        for group in topic.groups
        for document_id in group.document_ids
        for row in (signatures if document_id == PAST else [state.rows_by_id[document_id]])
    ]
