"""An inverted index that proposes the few topics worth measuring.

Each term lists the latest rows in which it weighs much. A search adds up, for each listed row, its part of the cosine
with the vector. A topic is ranked by its best row, and a row counts for less the further away it is in time.
"""

import numpy as np
from numpy.typing import NDArray

from topicwire.detection.state.arrays import Places, RecordArray, Records, scratch_places
from topicwire.detection.state.clock import HOUR
from topicwire.detection.state.window import NONE, Window
from topicwire.text.compiled import compiled

_LIST = np.dtype([("start", "<i4"), ("room", "<i4"), ("added", "<i4")])
_POSTING = np.dtype([("row", "<i4"), ("weight", "<f4")])

# A term lists only its latest rows, so a search costs the same however full the window is.
_LONGEST_LIST = 64
_INDEXED_TERMS = 32
_SEARCHED_TERMS = 40
_RECENT_HOURS = 36
_OLD_ROW_SHARE = 0.25


class Index:
    """For each term, the latest rows in which it is among the weightiest. It can be rebuilt from the window."""

    def __init__(self, window: Window, slots: int = 0) -> None:
        self._window = window
        self.lists = RecordArray(_LIST)
        self.postings = RecordArray(_POSTING)
        self._indexed = 0
        self.catch_up(slots)

    def catch_up(self, slots: int) -> None:
        """Index the rows added since the last call, given the size of the vocabulary."""
        window = self._window
        self.lists.reserve(slots - self.lists.count)
        self.lists.count = slots
        while self._indexed < window.rows.count:
            self.postings.reserve(_INDEXED_TERMS * _LONGEST_LIST)
            self._indexed, self.postings.count = _add(
                self.lists.array,
                self.postings.array,
                self.postings.count,
                window.rows.array,
                window.entries.array,
                self._indexed,
                window.rows.count,
            )

    def rows_with(self, slot: int) -> NDArray[np.int32]:
        """The rows that a term lists, some of which may have been dropped."""
        start, _, added = self.lists.array[slot].tolist()
        return self.postings.array["row"][start : start + min(added, _LONGEST_LIST)]

    def search(
        self, window: Window, vector: Records, idfs: NDArray[np.float32], time: float, reach: float, most: int
    ) -> NDArray[np.int32]:
        """The topics with the rows most like the vector, among rows within `reach` seconds of `time`.

        `window` is the indexed one, or a draft of it with rows in other topics.
        """
        if not window.rows.count:
            return np.zeros(0, np.int32)
        rows, places = window.rows.array, scratch_places(window.rows.count)
        return search(self.lists.array, self.postings.array, places, rows, vector, idfs, time, reach, most)


@compiled
def _add(
    lists: Records, postings: Records, used: int, rows: Records, entries: Records, row: int, end: int
) -> tuple[int, int]:
    """Index rows from `row` to `end`, while there is room. A full list overwrites its oldest posting."""
    while row < end and used + _INDEXED_TERMS * _LONGEST_LIST <= len(postings):
        start = rows[row]["start"]
        for entry in entries[start : start + min(rows[row]["length"], _INDEXED_TERMS)]:
            listed = lists[entry["slot"]]
            if listed["added"] == listed["room"] < _LONGEST_LIST:
                for i in range(listed["added"]):
                    postings[used + i] = postings[listed["start"] + i]
                listed["start"], listed["room"] = used, max(1, 4 * listed["room"])
                used += listed["room"]
            posting = postings[listed["start"] + listed["added"] % _LONGEST_LIST]
            posting["row"], posting["weight"] = row, entry["body"] / rows[row]["norm"]
            listed["added"] += 1
        row += 1
    return row, used


@compiled
def search(
    lists: Records,
    postings: Records,
    places: Places,
    rows: Records,
    vector: Records,
    idfs: NDArray[np.float32],
    time: float,
    reach: float,
    most: int,
) -> NDArray[np.int32]:
    """See `Index.search`."""
    scores = places.view(np.float32)
    # In falling order of their best row's score.
    topics, bests = np.full(most, NONE, np.int32), np.zeros(most)
    for row in _score_rows(lists, postings, scores, vector, idfs):
        score, scores[row] = scores[row], 0
        if score * (_OLD_ROW_SHARE + 1) > bests[most - 1]:
            distance = abs(rows[row]["time"] - time)
            if rows[row]["topic"] != NONE and distance <= reach:
                # Without this, weeks of archived look-alikes crowd out this morning's story.
                recency = _OLD_ROW_SHARE + 1 / (1 + np.floor(distance / HOUR) / _RECENT_HOURS)
                _rank(topics, bests, rows[row]["topic"], score * recency)
    while most and bests[most - 1] == 0:
        most -= 1
    return topics[:most]


@compiled
def _score_rows(
    lists: Records, postings: Records, scores: NDArray[np.float32], vector: Records, idfs: NDArray[np.float32]
) -> NDArray[np.uint32]:
    """Add each listed row's part of the cosine into `scores`, and return the rows that were reached."""
    found = np.empty(_SEARCHED_TERMS * _LONGEST_LIST + 1, np.uint32)
    count = 0
    for i in range(min(len(vector), _SEARCHED_TERMS)):
        if vector[i]["slot"] >= 0:
            listed = lists[vector[i]["slot"]]
            weight = vector[i]["body"] * idfs[i] ** 2
            for place in range(listed["start"], listed["start"] + min(listed["added"], _LONGEST_LIST)):
                row = found[count] = np.uint32(postings[place]["row"])
                count += scores[row] == 0
                scores[row] += weight * postings[place]["weight"] + np.float32(1e-9)
    return found[:count]


@compiled
def _rank(topics: NDArray[np.int32], bests: NDArray[np.float64], topic: int, score: float) -> None:
    """Raise the topic to where the score puts it. If it is not ranked yet, the last one drops out."""
    place = 0
    while place < len(topics) - 1 and topics[place] != topic:
        place += 1
    if score > bests[place]:
        while place > 0 and bests[place - 1] < score:
            topics[place], bests[place] = topics[place - 1], bests[place - 1]
            place -= 1
        topics[place], bests[place] = topic, score
