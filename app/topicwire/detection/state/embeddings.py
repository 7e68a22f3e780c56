"""The embeddings of the window's rows, and how near a document or a topic is to other topics by them."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from topicwire.detection.state.arrays import Records, grown
from topicwire.detection.state.background import MARK, WHOLE, Background, Floats, centre, scale_of
from topicwire.detection.state.sketches import Sketches
from topicwire.detection.state.window import NONE, Window
from topicwire.text.compiled import compiled
from topicwire.text.embedding import Packed

# A topic is measured by this many of its newest documents.
_MEASURED_ROWS = 12
_SAME_ENCODER_COSINE = 0.9
_LEAST_PROPOSED_COSINE = 0.3

# Running means of two cosines: a guess to begin with, how many documents it counts for, and how many are remembered.
_FIRST_AGREEMENT, _FIRST_SPREAD = 0.3, 0.1
_GUESS_DOCUMENTS, _REMEMBERED_DOCUMENTS = 3, 200
_NO_AGREEMENT, _FULL_AGREEMENT = 0.06, 0.2

NEARNESS = np.dtype(
    [
        (name, "<f8")
        for name in (
            "members",  # how many of the topic's rows were measured; with none, the rest are 0
            "mean",  # mean cosine between the two sides' documents
            "nearest",  # cosine of the gist with the nearest member
            "centroid",  # cosine of the gist with the members' mean
            "foreign",  # share of those pairs of documents that are in two languages
        )
    ]
)


class Gist(NamedTuple):
    """The mean of some documents' centred vectors, and each language's share of them."""

    mean: Floats
    languages: Floats


class Neighbours(NamedTuple):
    """The topics that are nearest to a gist, nearest first, and about their cosines."""

    gist: Gist
    topics: NDArray[np.int32]
    cosines: Floats

    @property
    def crowd(self) -> float:
        """How near a topic comes by chance: the cosine of the last, which is hardly a piece of the same story."""
        return float(self.cosines[-1])

    def added_to(self, known: NDArray[np.int32], most: int) -> NDArray[np.int32]:
        """The `known` topics, then up to `most` others."""
        return _added(known, self.topics, self.cosines, most)


class Embeddings:
    """Arrays by the window's row. Every cosine is of centred vectors: see `background.py`."""

    def __init__(self, dimensions: int, references: Packed) -> None:
        self.dimensions = dimensions
        self.references = references
        self.background = Background(dimensions, references, [])
        self.vectors: Packed = np.zeros((0, dimensions), np.int8)
        self.marks: Records = np.zeros(0, MARK)
        self.sketches = Sketches()
        # The mean cosine within topics, the mean squared one between them, and the pairs that each has seen.
        self.habits = np.array([_FIRST_AGREEMENT, _FIRST_SPREAD**2, _GUESS_DOCUMENTS, _GUESS_DOCUMENTS])

    @property
    def offsets(self) -> Floats:
        return self.background.offsets

    @property
    def trust(self) -> float:
        """From 0 to 1. It is 0 without a background, or if vectors are no nearer within topics than by chance."""
        if self.background.stories < 2:
            return 0.0
        return min(max((float(self.habits[0]) - _NO_AGREEMENT) / (_FULL_AGREEMENT - _NO_AGREEMENT), 0.0), 1.0)

    @property
    def spread(self) -> float:
        """How far from 0 the cosine of two unrelated documents usually is."""
        return float(self.habits[1] ** 0.5)

    def is_from(self, dimensions: int, references: Packed) -> bool:
        """Whether these are from the same encoder. An operator may have put another model behind its name."""
        if (dimensions, len(references)) != (self.dimensions, len(self.references)):
            return False
        if not len(references):
            return True
        one, other = references[:dimensions], self.references[:dimensions]
        return bool(one.astype(np.float32) @ other * scale_of(one) * scale_of(other) > _SAME_ENCODER_COSINE)

    def add(self, window: Window, row: int, vector: Packed, language: str, nth: int, is_copy: bool = False) -> None:
        """Give a vector to a row that has none. It is its topic's `nth` document."""
        self._put(row, vector, self.background.number_of(language), max(WHOLE // nth, 1))
        if not is_copy and self.background.stories > 2:
            _note_habits(self.habits, self.vectors, self.marks, self.offsets, window.rows.array, row)

    def has(self, row: int) -> bool:
        return bool(row < len(self.marks) and self.marks["scale"][row] > 0)

    def fold(self, window: Window, rows: NDArray[np.int32], signature: int) -> None:
        """Give a topic's signature the mean vector of the rows that it stands for."""
        if len(rows := self._with_vectors(rows)):
            weights = self.marks["scale"][rows] * np.maximum(window.rows.array["folded"][rows], 1)
            mean = (self.vectors[rows] * weights[:, None].astype(np.float64)).sum(axis=0)
            if largest := np.abs(mean).max():
                language = int(np.bincount(self.marks["language"][rows]).argmax())
                self._put(signature, np.rint(mean / largest * 127).astype(np.int8), language, WHOLE)

    def drop(self, rows: NDArray[np.int32]) -> None:
        """Leave nothing of these rows' vectors."""
        if len(rows := self._with_vectors(rows)):
            self.background.count(self.vectors, self.marks, rows, -1)
            self.vectors[rows], self.marks[rows], self.sketches.bits[rows] = 0, 0, 0

    def keep(self, is_kept: NDArray[np.bool_]) -> None:
        """Follow the window, which has freed its other rows."""
        self.vectors, self.marks, bits = (array[is_kept] for array in self._by_row(len(is_kept)).values())
        self.sketches = Sketches(bits)

    def gist_of(self, vector: Packed, language: str) -> Gist:
        return Gist(*_gist_of(vector, self.background.languages.get(language, 0), self.offsets))

    def gist_of_rows(self, window: Window, newest: int) -> Gist | None:
        """Of a row and the older ones of its topic. None if they have no vectors."""
        gist = Gist(*_gist_of_rows(self.vectors, self.marks, self.offsets, window.rows.array, newest))
        return gist if gist.languages.any() else None

    def neighbours(self, window: Window, gist: Gist, time: float, reach: float) -> Neighbours:
        """Among the rows within `reach` seconds of `time`."""
        return Neighbours(gist, *self.sketches.search(window.rows.used, gist.mean, time, reach))

    def measure(self, window: Window, gist: Gist, topics: NDArray[np.int32]) -> Records:
        """A record of `NEARNESS` for each topic."""
        rows, newest = window.rows.array, window.newest[topics]
        return _measure(self.vectors, self.marks, self.offsets, rows, newest, gist.mean, gist.languages)

    def as_arrays(self, rows: int) -> dict[str, Any]:
        languages = np.array(list(self.background.languages), str)
        return self._by_row(rows) | {"references": self.references, "habits": self.habits, "languages": languages}

    @classmethod
    def from_arrays(cls, arrays: dict[str, Any]) -> Self:
        restored = cls(arrays["vectors"].shape[1], arrays["references"])
        restored.vectors, restored.marks, restored.habits = arrays["vectors"], arrays["marks"], arrays["habits"]
        restored.sketches = Sketches(arrays["sketches"])
        restored.background = Background(restored.dimensions, restored.references, arrays["languages"].tolist())
        rows = np.flatnonzero(restored.marks["scale"]).astype(np.int32)
        restored.background.count(restored.vectors, restored.marks, rows)
        return restored

    def _by_row(self, rows: int) -> dict[str, NDArray[Any]]:
        arrays = {"vectors": self.vectors, "marks": self.marks, "sketches": self.sketches.bits}
        return {name: grown(array, rows)[:rows] for name, array in arrays.items()}

    def _with_vectors(self, rows: NDArray[np.int32]) -> NDArray[np.int32]:
        rows = rows[rows < len(self.marks)]
        return rows[self.marks["scale"][rows] > 0]

    def _put(self, row: int, vector: Packed, language: int, weight: int) -> None:
        if row >= len(self.marks):
            self.vectors, self.marks = (grown(array, row * 3 // 2 + 64) for array in (self.vectors, self.marks))
        self.vectors[row], self.marks[row] = vector, (scale_of(vector), language, weight)
        # Before it is counted: the first vector of all would equal the offset, and have no signs.
        self.sketches.put(row, _gist_of(vector, language, self.offsets)[0])
        self.background.count(self.vectors, self.marks, np.array([row], np.int32))


@compiled
def _added(known: NDArray[np.int32], near: NDArray[np.int32], cosines: Floats, most: int) -> NDArray[np.int32]:
    topics, count = np.empty(len(known) + most, np.int32), len(known)
    for place in range(count):
        topics[place] = known[place]
    for place, topic in enumerate(near):
        is_new = cosines[place] > _LEAST_PROPOSED_COSINE and count < len(topics)
        for other in known:
            is_new = is_new and other != topic
        if is_new:
            topics[count], count = topic, count + 1
    return topics[:count]


@compiled
def _has_vector(marks: Records, row: int | np.int64) -> bool:
    return bool(0 <= row < len(marks) and marks[row]["scale"] > 0)


@compiled
def _note_habits(
    habits: NDArray[np.float64], vectors: Packed, marks: Records, offsets: Floats, rows: Records, row: int
) -> None:
    """Compare a new row with the one before it in its topic, and with one from elsewhere in the window."""
    own, other = np.empty(vectors.shape[1], np.float32), np.empty(vectors.shape[1], np.float32)
    own_factor = centre(own, vectors[row], marks[row]["scale"], offsets[marks[row]["language"]])
    stranger = rows[row]["serial"] * 2654435761 % 1000003 % (row + 1)
    for habit, partner in enumerate((np.int64(rows[row]["older"]), stranger)):
        if _has_vector(marks, partner) and (rows[partner]["topic"] != rows[row]["topic"]) == habit:
            factor = centre(other, vectors[partner], marks[partner]["scale"], offsets[marks[partner]["language"]])
            cosine = np.dot(own, other) * own_factor * factor
            habits[2 + habit] = min(habits[2 + habit] + 1, _REMEMBERED_DOCUMENTS)
            # A stranger may be a piece of the same story, which says nothing of the background.
            value = min(cosine**2, 0.1) if habit else cosine
            habits[habit] += (value - habits[habit]) / habits[2 + habit]


@compiled
def _gist_of(vector: Packed, language: int, offsets: Floats) -> tuple[Floats, Floats]:
    mean, languages = np.empty(len(vector), np.float32), np.zeros(len(offsets), np.float32)
    mean *= centre(mean, vector, scale_of(vector), offsets[language])
    languages[language] = 1
    return mean, languages


@compiled
def _gist_of_rows(vectors: Packed, marks: Records, offsets: Floats, rows: Records, first: int) -> tuple[Floats, Floats]:
    mean, centred = np.zeros(vectors.shape[1], np.float32), np.empty(vectors.shape[1], np.float32)
    languages, count, row = np.zeros(len(offsets), np.float32), 0, np.int64(first)
    for _ in range(_MEASURED_ROWS):
        if row == NONE:
            break
        if _has_vector(marks, row):
            factor = centre(centred, vectors[row], marks[row]["scale"], offsets[marks[row]["language"]])
            for i in range(len(mean)):
                mean[i] += factor * centred[i]
            languages[marks[row]["language"]] += 1
            count += 1
        row = rows[row]["older"]
    share = np.float32(1 / max(count, 1))
    return mean * share, languages * share


@compiled
def _measure(
    vectors: Packed,
    marks: Records,
    offsets: Floats,
    rows: Records,
    newest_rows: NDArray[np.int32],
    gist: Floats,
    languages: Floats,
) -> Records:
    found, length = np.zeros(len(newest_rows), NEARNESS), np.sqrt(np.dot(gist, gist)) + 1e-9
    centred, total = np.empty(len(gist), np.float32), np.empty(len(gist), np.float32)
    for topic, row in enumerate(newest_rows):
        total[:] = 0
        members, products, nearest, native = 0, 0.0, -1.0, 0.0
        for _ in range(_MEASURED_ROWS):
            if row == NONE:
                break
            if _has_vector(marks, row):
                factor = centre(centred, vectors[row], marks[row]["scale"], offsets[marks[row]["language"]])
                product = np.dot(centred, gist) * factor
                members, products, nearest = members + 1, products + product, max(nearest, product)
                for i in range(len(total)):
                    total[i] += factor * centred[i]
                native += languages[marks[row]["language"]]
            row = rows[row]["older"]
        if members:
            near = found[topic]
            near["members"], near["mean"], near["nearest"] = members, products / members, nearest / length
            near["centroid"] = products / (np.sqrt(np.dot(total, total)) * length + 1e-9)
            near["foreign"] = max(1 - native / members, 0.0)
    return found
