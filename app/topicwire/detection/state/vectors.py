"""The sparse vectors of documents and of topics.

A document's vector has an *entry* for each of its weightiest terms. An entry holds a term frequency only:

    lead = exp(-position / 25)        position: of the term's first use; the whole headline is at 0
    body = 1 + ln(count) + lead

IDF is applied when two vectors are compared, so both always have today's. A topic's vector, its *centroid*, is summed
from its documents when it is needed, so it cannot go stale when IDF shifts or when documents move.
"""

import numpy as np
from numpy.typing import NDArray

from topicwire.detection.state.arrays import ABSENT, Places, Records, cell_of
from topicwire.detection.state.vocabulary import SHARE_UNIT, log_documents, log_uses, words_in
from topicwire.text.compiled import compiled
from topicwire.text.terms import PLAIN, PROPER, TERM

# `body` weighs a term in the whole document, and `lead` in its headline and first words.
# `share` is its share of the document's words, TF' of Eq. 8, in units of `SHARE_UNIT`.
ENTRY = np.dtype(
    [("slot", "<i4"), ("body", "<f4"), ("lead", "<f4"), ("commonness", "u1"), ("kind", "u1"), ("share", "<u2")]
)

MOST_TERMS = 96
_LEAD_WORDS = 25.0
_LEAD_BONUS = 1.0
_LAST_PLACE = 2**24 - 1


@compiled
def _frequencies(count: int, position: int) -> tuple[float, float]:
    lead = np.exp(position / -_LEAD_WORDS)
    return 1.0 + np.log(count) + _LEAD_BONUS * lead, lead


@compiled
def rank_terms(
    statistics: Records, cells: Records, documents: float, terms: Records, forms: NDArray[np.int32]
) -> tuple[Records, NDArray[np.int32], NDArray[np.float32], Records]:
    """A document's terms with the weightiest first, their forms and their IDF in that order, and its vector.

    Settles the kind of those terms whose case the document did not show.
    """
    slots, idfs = np.empty(len(terms), np.int32), np.empty(len(terms), np.float32)
    weights, log_total = np.empty(len(terms)), log_documents(documents)
    for i in range(len(terms)):
        cell = cells[cell_of(cells, terms[i]["key"])]
        if cell["key"] == 0:
            slots[i], idfs[i] = ABSENT, log_total - log_uses(0.0, terms[i]["commonness"])
        else:
            slots[i], idfs[i] = cell["value"], log_total - statistics[cell["value"]]["log_uses"]
            # A headline in capitals does not say which of its words are names, but earlier articles did.
            if terms[i]["case"] == 0 and statistics[slots[i]]["case"] != 0:
                terms[i]["kind"] = max(terms[i]["kind"], PROPER) if statistics[slots[i]]["case"] > 0 else PLAIN
        weights[i] = _frequencies(terms[i]["count"], terms[i]["position"])[0] * idfs[i]
    ranked, ranked_forms = np.empty(len(terms), TERM), np.empty(len(terms), np.int32)
    ranked_slots, ranked_idfs = np.empty(len(terms), np.int32), np.empty(len(terms), np.float32)
    for i, place in enumerate(heaviest_first(weights, len(terms))):
        ranked[i], ranked_forms[i] = terms[place], forms[place]
        ranked_slots[i], ranked_idfs[i] = slots[place], idfs[place]
    return ranked, ranked_forms, ranked_idfs, vector_of(ranked, ranked_slots)


@compiled
def heaviest_first(weights: NDArray[np.float64], most: int | np.int64) -> NDArray[np.int32]:
    """The places of the `most` highest weights. Those that are equal to six digits keep their order.

    A weight's rank is the number of higher ones, which a processor counts many at a time. For so few, that is faster
    than a sort. Bisection first drops most of those that are too low.

    >>> heaviest_first(np.array([0.5, 2.0, 0.1, 2.0]), 3).tolist()
    [1, 3, 0]
    """
    keys, low, high = np.empty(len(weights), np.int64), 0, 0
    for place in range(len(keys)):
        keys[place] = (int(weights[place] * 2**20) << 24) + _LAST_PLACE - place
        low, high = min(low, keys[place] - 1), max(high, keys[place])
    count = len(keys)
    while count > 2 * most:
        middle = (low + high) // 2
        above = _count_above(keys, middle)
        low, high, count = (middle, high, above) if above >= most else (low, middle, count)
    count = 0
    for key in keys:
        keys[count], count = key, count + int(key > low)
    kept, order = keys[:count], np.empty(count, np.int32)
    for key in kept:
        order[_count_above(kept, key)] = _LAST_PLACE - (key & _LAST_PLACE)
    return order[:most]


@compiled
def _count_above(keys: NDArray[np.int64], least: int) -> int:
    count = 0
    for i in range(len(keys)):
        count += keys[i] > least
    return count


@compiled
def vector_of(ranked_terms: Records, slots: NDArray[np.int32]) -> Records:
    """The entries of a document's weightiest terms."""
    vector = np.empty(min(len(ranked_terms), MOST_TERMS), ENTRY)
    words = words_in(ranked_terms)
    for i in range(len(vector)):
        entry, term = vector[i], ranked_terms[i]
        entry["share"] = round(term["count"] / words / SHARE_UNIT)
        entry["slot"], entry["commonness"], entry["kind"] = slots[i], term["commonness"], term["kind"]
        entry["body"], entry["lead"] = _frequencies(term["count"], term["position"])
    return vector


# A centroid sums a topic's newest rows up to this many entries: some 30 articles, or 500 headlines.
MOST_ENTRIES = 3000
_HEAVIEST_SIGNATURE = 4


@compiled
def row_weight(folded: int) -> float:
    """A signature counts as the documents behind it, but never drowns what the topic is about now."""
    return float(min(max(folded, 1), _HEAVIEST_SIGNATURE))


@compiled
def centroid_of(
    statistics: Records,
    places: Places,
    documents: float,
    rows: Records,
    entries: Records,
    chosen: NDArray[np.int32],
    most: int | np.int64,
) -> tuple[Records, NDArray[np.float32], NDArray[np.float32]]:
    """Sum the unit vectors of the first chosen rows, up to `MOST_ENTRIES` entries.

    Returns the sum's `most` weightiest entries, their TF-IDF weights, and each summed row's inner product with the sum.
    """
    summed = size = 0
    while summed < len(chosen) and size < MOST_ENTRIES:
        size += rows[chosen[summed]]["length"]
        summed += 1
    centroid, idfs, kinds = np.zeros(size, ENTRY), np.empty(size, np.float32), np.zeros(size, np.float32)
    norms, shares = np.zeros(summed, np.float32), np.zeros(size, np.float32)
    terms, log_total, scales = 0, log_documents(documents), 0.0
    for i in range(summed):
        row = rows[chosen[i]]
        vector = entries[row["start"] : row["start"] + row["length"]]
        for entry in vector:
            if places[entry["slot"]] == 0:
                centroid[terms]["slot"], centroid[terms]["commonness"] = entry["slot"], entry["commonness"]
                idfs[terms] = log_total - statistics[entry["slot"]]["log_uses"]
                terms += 1
                places[entry["slot"]] = terms
            norms[i] += (entry["body"] * idfs[places[entry["slot"]] - 1]) ** 2
        norms[i] = np.sqrt(norms[i])
        scale = row_weight(row["folded"]) / norms[i]
        scales += scale
        for entry in vector:
            place = places[entry["slot"]] - 1
            centroid[place]["body"] += scale * entry["body"]
            centroid[place]["lead"] += scale * entry["lead"]
            shares[place] += scale * entry["share"]
            kinds[place] += scale * entry["body"] * entry["kind"]
    closeness = np.zeros(summed, np.float32)
    for i in range(summed):
        row = rows[chosen[i]]
        for entry in entries[row["start"] : row["start"] + row["length"]]:
            place = places[entry["slot"]] - 1
            closeness[i] += entry["body"] * centroid[place]["body"] * idfs[place] ** 2 / norms[i]
    weights = np.empty(terms)
    for place in range(terms):
        places[centroid[place]["slot"]] = 0
        centroid[place]["kind"] = round(kinds[place] / centroid[place]["body"])
        # A weighted mean, so that the entries are on the scale of one document's.
        centroid[place]["body"] /= scales
        centroid[place]["lead"] /= scales
        centroid[place]["share"] = max(round(shares[place] / scales), 1)
        weights[place] = centroid[place]["body"] * idfs[place]
    order = heaviest_first(weights, most)
    heaviest, their_weights = np.empty(len(order), ENTRY), np.empty(len(order), np.float32)
    for i, place in enumerate(order):
        heaviest[i], their_weights[i] = centroid[place], weights[place]
    return heaviest, their_weights, closeness


@compiled
def count_of(entry: np.void) -> float:
    """How often the document has the term: the inverse of its stored weight, 1 + log(count) + lead."""
    log_count = entry["body"] - 1.0 - entry["lead"]
    return 1.0 if log_count < 0.1 else float(np.rint(np.exp(log_count)))
