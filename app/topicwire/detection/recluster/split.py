"""Splitting a topic that is two stories, by principal direction divisive partitioning.

If a topic holds two stories, its documents' vectors differ most along the line from one story to the other. That line
is the first principal component. The topic is cut in two along it, and stays cut if the `PairJudge` finds that the
halves are two stories. Each half is then tried in turn.
"""

import numpy as np
from numpy.typing import NDArray

from topicwire.detection.recluster.draft import Draft
from topicwire.detection.recluster.pairs import PairJudge
from topicwire.detection.state.arrays import Places, Records
from topicwire.detection.state.vocabulary import log_documents
from topicwire.text.compiled import compiled

_SMALLEST_SPLIT = 4
# In log odds. It is under `MERGE_ABOVE`, so that a doubtful pair stays as it is and does not change every night.
SPLIT_BELOW = -0.5
_ROUNDS = 12


def split_topics(draft: Draft, topics: list[int], judge: PairJudge, bias: float) -> None:
    """Split those topics that are two stories. `bias` is added to each score: above 0, it favours fewer topics."""
    window, vocabulary = draft.window, draft.state.vocabulary
    statistics, log_total = vocabulary.statistics.array, log_documents(vocabulary.documents)
    pending = list(topics)
    while pending:
        topic = pending.pop()
        rows = window.rows_of(topic)
        if len(rows) < _SMALLEST_SPLIT:
            continue
        half = _smaller_half(statistics, vocabulary.places, log_total, window.rows.array, window.entries.array, rows)
        half, part = draft.with_their_copies(draft.with_whole_ties(half).tolist(), topic), draft.new_topic()
        window.move(half, part)
        if 0 < len(half) < len(rows) and judge.partners(draft, part, taken_from=topic)[1][0] + bias < SPLIT_BELOW:
            draft.changed.update({topic: None, part: None})
            pending += [topic, part]
        else:
            window.move(half, topic)


@compiled
def _smaller_half(
    statistics: Records, places: Places, log_total: float, rows: Records, entries: Records, chosen: NDArray[np.int32]
) -> NDArray[np.int32]:
    """Power iteration finds the direction in which the unit vectors vary most; the cut is the best one along it."""
    ends = np.zeros(len(chosen) + 1, np.int64)
    for i in range(len(chosen)):
        ends[i + 1] = ends[i] + rows[chosen[i]]["length"]
    columns, weights, terms = _unit_vectors(statistics, places, log_total, rows, entries, chosen, ends)
    # Any start will do that is not at right angles to the answer; a fixed one keeps the step repeatable.
    positions, direction = np.empty(len(chosen)), np.empty(terms)
    for i in range(len(chosen)):
        positions[i] = np.sin(1.0 + i * i)
    for _ in range(_ROUNDS):
        mean = positions.sum() / len(chosen)
        direction[:] = 0
        for i in range(len(chosen)):
            for j in range(ends[i], ends[i + 1]):
                direction[columns[j]] += (positions[i] - mean) * weights[j]
        for i in range(len(chosen)):
            positions[i] = 0
            for j in range(ends[i], ends[i + 1]):
                positions[i] += direction[columns[j]] * weights[j]
    is_above = _two_means(positions)
    return chosen[is_above if 2 * is_above.sum() < len(chosen) else ~is_above]


@compiled
def _unit_vectors(
    statistics: Records,
    places: Places,
    log_total: float,
    rows: Records,
    entries: Records,
    chosen: NDArray[np.int32],
    ends: NDArray[np.int64],
) -> tuple[NDArray[np.int32], NDArray[np.float32], int]:
    """The rows as a sparse matrix: each entry's column and weight, and the number of columns."""
    columns, weights, slots = np.empty(ends[-1], np.int32), np.empty(ends[-1], np.float32), np.empty(ends[-1], np.int32)
    terms = 0
    for i in range(len(chosen)):
        squares = 0.0
        for j in range(ends[i], ends[i + 1]):
            entry = entries[rows[chosen[i]]["start"] + j - ends[i]]
            term = statistics[entry["slot"]]
            if places[entry["slot"]] == 0:
                slots[terms] = entry["slot"]
                terms = places[entry["slot"]] = terms + 1
            columns[j], weights[j] = places[entry["slot"]] - 1, entry["body"] * (log_total - term["log_uses"])
            squares += weights[j] ** 2
        for j in range(ends[i], ends[i + 1]):
            weights[j] /= np.sqrt(squares)
    for slot in slots[:terms]:
        places[slot] = 0
    return columns, weights, terms


@compiled
def _two_means(positions: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Cut points on a line into two groups, halfway between the groups' means. True for the upper group.

    >>> _two_means(np.array([0.0, 1.0, 2.0, 9.0])).tolist()
    [False, False, False, True]
    """
    total = positions.sum()
    cut = total / len(positions)
    for _ in range(_ROUNDS):
        above, count = 0.0, 0
        for position in positions:
            if position > cut:
                above, count = above + position, count + 1
        if 0 < count < len(positions):
            cut = (above / count + (total - above) / (len(positions) - count)) / 2
    return np.asarray(positions > cut)
