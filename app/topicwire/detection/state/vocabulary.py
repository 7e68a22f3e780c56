"""Statistics of every term in a stream, kept up to date one document at a time.

A term's inverse document frequency is IDF = ln((N + B + 2) / (n + B u + 1)). N counts the stream's documents and n
those that have the term. The language at large counts as B more documents, of which the share u have the term.
"""

import numpy as np
from numpy.typing import NDArray

from topicwire.detection.state.arrays import KeyTable, Places, RecordArray, Records, cell_of, scratch_places
from topicwire.text.compiled import compiled

# TF' is a term's share of a document's words (Eq. 8).
STATISTICS = np.dtype(
    [
        ("key", "<i8"),
        ("log_uses", "<f4"),  # see the function of that name
        ("documents", "<f4"),  # that used it
        ("commonness", "<i4"),  # in its language at large
        ("case", "<f4"),  # above 0 if it has lately been written with a capital, below if without
        ("total", "<f4"),  # sum of TF'
        ("recent", "<f4"),  # sum of TF', decayed over a rolling day
        ("mass", "<f4"),  # sum of TF' in the vectors that have it, decayed over a few days
        ("hour", "<i4"),  # at which `recent` and `mass` were last decayed
        ("today", "<i4"),  # documents that used it since the day began
        ("burst", "<f4"),  # Eq. 16, normalised
    ]
)

# The language at large counts as this many documents, so the first articles of a stream are weighed sensibly.
BACKGROUND_DOCUMENTS = 100.0
RECENT_HALF_LIFE_HOURS = 24.0
MASS_HALF_LIFE_HOURS = 72.0
# The counts are halved on reaching this many documents, so that an old stream behaves like a young one.
_MEMORY_DOCUMENTS = 50_000
_TYPICAL_WORDS = 300
# Vectors keep TF' in 16 bits, as so many of these.
SHARE_UNIT = 1 / 65535
# By commonness: the share of articles that use such a word.
USUAL_SHARE = 1.0 - np.exp(-_TYPICAL_WORDS * 10.0 ** (np.arange(256) / 10.0 - 9.0))


class Vocabulary:
    """Gives each term a slot, and keeps its statistics there."""

    def __init__(self) -> None:
        self.statistics = RecordArray(STATISTICS)
        self.slots = KeyTable()
        self.forms: dict[int, str] = {}
        self.documents = 0.0
        self.recent_documents = 0.0
        self.hour = 0

    def count(self, terms: Records, hour: int) -> NDArray[np.int32]:
        """Add a document's terms, and return their slots."""
        self.statistics.reserve(len(terms))
        self.slots.reserve(len(terms))
        slots, known = _count(self.statistics.array, self.statistics.count, self.slots.cells, terms, hour)
        self.statistics.count = self.slots.count = known
        self.documents += 1
        self.recent_documents, self.hour = self.recent_documents_at(hour) + 1, hour
        return slots

    def discount(self, slots: NDArray[np.int32], was_today: bool) -> None:
        """Take one document from some terms. Its share of their frequencies is taken to be the average one."""
        terms = self.statistics.array[slots]
        left = np.maximum(terms["documents"] - 1, 0)
        for name in ("total", "recent"):
            terms[name] *= left / (left + 1)
        terms["documents"], terms["today"] = left, np.maximum(terms["today"] - was_today, 0)
        terms["log_uses"] = np.log(left + BACKGROUND_DOCUMENTS * USUAL_SHARE[terms["commonness"]] + 1.0)
        self.statistics.array[slots] = terms

    @property
    def places(self) -> Places:
        return scratch_places(self.statistics.count)

    def add_mass(self, vector: Records) -> float:
        """Add the vector of a document that has just been counted. Returns its TF-IDF norm."""
        return _add_mass(self.statistics.array, self.documents, vector)

    def recent_documents_at(self, hour: int) -> float:
        return float(self.recent_documents * 0.5 ** ((hour - self.hour) / RECENT_HALF_LIFE_HOURS))

    @property
    def is_full(self) -> bool:
        return self.documents >= _MEMORY_DOCUMENTS

    def age(self, in_use: NDArray[np.bool_]) -> None:
        """Halve the counts, and forget how the terms that are not in use are written."""
        statistics = self.statistics.used
        statistics["documents"] /= 2
        statistics["total"] /= 2
        background = BACKGROUND_DOCUMENTS * USUAL_SHARE[statistics["commonness"]]
        statistics["log_uses"] = np.log(statistics["documents"] + background + 1.0)
        self.documents /= 2
        for key in statistics["key"][~in_use].tolist():
            self.forms.pop(key, None)

    def keep(self, kept: NDArray[np.bool_]) -> NDArray[np.int32]:
        """Drop the other terms. Returns each old slot's new one, or -1."""
        self.restore(self.statistics.used[kept])
        return np.where(kept, np.cumsum(kept) - 1, -1).astype(np.int32)

    def restore(self, statistics: Records) -> None:
        self.statistics.replace(statistics)
        self.slots = KeyTable(statistics["key"], np.arange(len(statistics), dtype=np.int32))


@compiled
def log_documents(documents: float) -> float:
    """IDF is this less a term's `log_uses`. It is above 0 even for a word that every document has."""
    return float(np.log(documents + BACKGROUND_DOCUMENTS + 2.0))


@compiled
def log_uses(documents: float, commonness: int) -> float:
    """The log of the denominator of IDF: ln(n + B u + 1)."""
    return float(np.log(documents + BACKGROUND_DOCUMENTS * USUAL_SHARE[commonness] + 1.0))


@compiled
def words_in(terms: Records) -> int:
    words = 0
    for term in terms:
        words += term["count"]
    return words


@compiled
def _count(statistics: Records, known: int, cells: Records, terms: Records, hour: int) -> tuple[NDArray[np.int32], int]:
    """Add one document to each of its terms' statistics. Returns their slots, and the new number of slots."""
    slots = np.empty(len(terms), np.int32)
    words = words_in(terms)
    for i in range(len(terms)):
        cell = cells[cell_of(cells, terms[i]["key"])]
        if cell["key"] == 0:
            cell["key"], cell["value"] = terms[i]["key"], known
            statistics[known]["key"], statistics[known]["commonness"] = cell["key"], terms[i]["commonness"]
            known += 1
        slots[i] = cell["value"]
        term = statistics[slots[i]]
        if term["hour"] != hour:
            term["recent"] *= np.exp2((term["hour"] - hour) / RECENT_HALF_LIFE_HOURS)
            term["mass"] *= np.exp2((term["hour"] - hour) / MASS_HALF_LIFE_HOURS)
            term["hour"] = hour
        term["documents"] += 1
        term["log_uses"] = log_uses(term["documents"], term["commonness"])
        term["today"] += 1
        term["case"] += abs(terms[i]["case"]) * (terms[i]["case"] - term["case"]) / 4
        term["total"] += terms[i]["count"] / words
        term["recent"] += terms[i]["count"] / words
    return slots, known


@compiled
def _add_mass(statistics: Records, documents: float, vector: Records) -> float:
    log_total, squares = log_documents(documents), 0.0
    for entry in vector:
        term = statistics[entry["slot"]]
        term["mass"] += entry["share"] * SHARE_UNIT
        squares += (entry["body"] * (log_total - term["log_uses"])) ** 2
    return float(np.sqrt(squares))
