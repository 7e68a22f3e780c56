"""The vectors of the documents in the window.

Each document is a *row*. When a topic's documents leave the window, their centroid stays as one more row, the topic's
*signature*, so that the story is recognised if it comes back.
"""

import numpy as np
from numpy.typing import NDArray

from topicwire.detection.state.arrays import RecordArray, Records, grown
from topicwire.detection.state.traits import NO_TRAITS, TRAITS
from topicwire.detection.state.vectors import ENTRY, row_weight
from topicwire.detection.state.vocabulary import MASS_HALF_LIFE_HOURS
from topicwire.text.compiled import compiled

NONE = -1
ROW = np.dtype(
    [
        ("time", "<f8"),  # of the document
        ("entered", "<f8"),  # its time, or the stream clock's if it came late: it stays for a window from then
        ("start", "<i8"),  # of its entries
        ("serial", "<i8"),  # which of the stream's documents it is, from 1; 0 for a signature
        ("length", "<i4"),
        ("topic", "<i4"),  # a number, or NONE once the row is dropped
        ("older", "<i4"),  # the topic's previous row
        ("hour", "<i4"),  # of the stream clock, on arrival
        ("norm", "<f4"),  # on arrival
        ("folded", "<i4"),  # 0 for a document; a signature stands for this many that have left the window
    ]
)
# A topic's running sums of `row_weight` and `row_mass`, so that a story of thousands costs no more to measure than one
# of thirty. `mass` is as at `hour`. Rows are summed oldest first, so loading gives the same sums to the last bit.
TOTALS = np.dtype([("size", "<f8"), ("mass", "<f8"), ("hour", "<i8")])


class Window:
    """Rows in order of arrival. Each topic's rows are chained from `newest`, so moving one rewrites no vector."""

    def __init__(self) -> None:
        self.rows = RecordArray(ROW)
        self.entries = RecordArray(ENTRY)
        self.traits = RecordArray(TRAITS)
        self.newest: NDArray[np.int32] = np.full(64, NONE, np.int32)
        self.totals: Records = np.zeros(64, TOTALS)

    def add(
        self,
        vector: Records,
        topic: int,
        time: float,
        entered: float,
        hour: int,
        norm: float,
        folded: int = 0,
        serial: int = 0,
        traits: Records = NO_TRAITS,
    ) -> int:
        self._make_room(topic)
        rows, entries = self.rows, self.entries
        row, start = rows.add(1), entries.add(len(vector))
        rows.array[row] = (time, entered, start, serial, len(vector), topic, NONE, hour, norm, folded)
        self.traits.add(1)
        _add(rows.array, entries.array, self.traits.array, self.newest, self.totals, row, vector, traits)
        return row

    def vector(self, row: int) -> Records:
        record = self.rows.array[row]
        return self.entries.array[record["start"] : record["start"] + record["length"]]

    def topic_of(self, row: int) -> int:
        return int(self.rows.array[row]["topic"])

    def rows_of(self, topic: int, most: int = 2**31) -> NDArray[np.int32]:
        """A topic's rows, newest first."""
        return chain(self.rows.array, self.newest[topic], most)

    def sizes_of(self, topics: NDArray[np.int32]) -> NDArray[np.float64]:
        """How many documents each topic has, with those that its signature stands for."""
        return _sizes(self.rows.array, self.newest[topics])

    def move(self, rows: NDArray[np.int32], topic: int) -> None:
        """Put rows in another topic, or drop them with NONE."""
        self._make_room(topic)
        _move(self.rows.array, self.newest, self.totals, np.sort(rows), topic)

    def compact(self) -> NDArray[np.int32]:
        """Free the dropped rows. Returns each old row's new number, or NONE."""
        rows = self.rows.used
        kept = rows["topic"] != NONE
        self.restore(rows[kept], self.entries.used[np.repeat(kept, rows["length"])], self.traits.used[kept])
        return np.where(kept, np.cumsum(kept) - 1, NONE).astype(np.int32)

    def restore(self, rows: Records, entries: Records, traits: Records) -> None:
        self.rows.replace(rows)
        self.traits.replace(traits)
        self.entries.replace(entries)
        self.rows.used["start"] = np.cumsum(rows["length"]) - rows["length"]
        self._make_room(int(rows["topic"].max(initial=0)))
        self.newest[:], self.totals[:] = NONE, 0
        _link(self.rows.used, self.newest, self.totals)

    def _make_room(self, topic: int) -> None:
        if topic >= len(self.newest):
            self.newest = np.append(self.newest, np.full(topic + 1, NONE, np.int32))
            self.totals = grown(self.totals, len(self.newest))


@compiled
def chain(rows: Records, first: int, most: int) -> NDArray[np.int32]:
    """Up to `most` rows of a topic, from its row `first` back to older ones."""
    count, row = 0, first
    while row != NONE and count < most:
        count, row = count + 1, rows[row]["older"]
    found, row = np.empty(count, np.int32), first
    for i in range(count):
        found[i], row = row, rows[row]["older"]
    return found


@compiled
def row_mass(row: np.void, hour: int) -> float:
    """The documents that a row stands for, decayed to an hour of the stream's clock."""
    return float(np.exp2((row["hour"] - hour) / MASS_HALF_LIFE_HOURS) * max(row["folded"], 1))


@compiled
def _count_row(totals: Records, rows: Records, row: int) -> None:
    total, hour = totals[rows[row]["topic"]], rows[row]["hour"]
    if total["size"] == 0:
        total["hour"] = hour
    elif hour > total["hour"]:
        total["mass"] *= np.exp2((total["hour"] - hour) / MASS_HALF_LIFE_HOURS)
        total["hour"] = hour
    total["size"] += row_weight(rows[row]["folded"])
    total["mass"] += row_mass(rows[row], total["hour"])


@compiled
def _add(
    rows: Records,
    entries: Records,
    traits: Records,
    newest: NDArray[np.int32],
    totals: Records,
    row: int,
    vector: Records,
    own_traits: Records,
) -> None:
    for i, entry in enumerate(vector):
        entries[rows[row]["start"] + i] = entry
    traits[row], topic = own_traits[0], rows[row]["topic"]
    rows[row]["older"], newest[topic] = newest[topic], row
    _count_row(totals, rows, row)


@compiled
def _count_again(totals: Records, rows: Records, newest: NDArray[np.int32], topic: int | np.int64) -> None:
    newest_first = chain(rows, newest[topic], len(rows))
    totals[topic]["size"] = totals[topic]["mass"] = totals[topic]["hour"] = 0
    for i in range(len(newest_first)):
        _count_row(totals, rows, newest_first[-1 - i])


@compiled
def _link(rows: Records, newest: NDArray[np.int32], totals: Records) -> None:
    """Chain and count every topic's rows. `newest` and `totals` must have been cleared."""
    for row in range(len(rows)):
        topic = rows[row]["topic"]
        if topic != NONE:
            rows[row]["older"], newest[topic] = newest[topic], row
            _count_row(totals, rows, row)


@compiled
def _move(rows: Records, newest: NDArray[np.int32], totals: Records, moving: NDArray[np.int32], topic: int) -> None:
    """`moving` is in rising order. Each chain is walked once, however many of its rows move."""
    for row in moving:
        former = rows[row]["topic"]
        if former != NONE:
            newer, member = NONE, newest[former]
            while member >= row:
                if moving[min(np.searchsorted(moving, member), len(moving) - 1)] != member:
                    newer = member
                elif newer == NONE:
                    newest[former], rows[member]["topic"] = rows[member]["older"], NONE
                else:
                    rows[newer]["older"], rows[member]["topic"] = rows[member]["older"], NONE
                member = rows[member]["older"]
            _count_again(totals, rows, newest, np.int64(former))
    if topic != NONE:
        newer, member = NONE, newest[topic]
        for row in moving[::-1]:
            while member > row:
                newer, member = member, rows[member]["older"]
            if newer == NONE:
                newest[topic] = row
            else:
                rows[newer]["older"] = row
            rows[row]["topic"], rows[row]["older"], newer = topic, member, row
        _count_again(totals, rows, newest, topic)


@compiled
def _sizes(rows: Records, newest_rows: NDArray[np.int32]) -> NDArray[np.float64]:
    sizes = np.zeros(len(newest_rows))
    for topic, row in enumerate(newest_rows):
        while row != NONE:
            sizes[topic] += max(rows[row]["folded"], 1)
            row = rows[row]["older"]
    return sizes
