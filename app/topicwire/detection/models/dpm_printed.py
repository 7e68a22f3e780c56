"""DPM as the paper prints it (Eq. 12-15), to compare with the calibrated default.

    TF''(x, d) = TF'(x, d) P(x|t) / P(x), scaled to sum to 1 over the document's words
    P(c|d, t)  = N(c) / N * sum over x of TF''(x, d) * (mean of TF''(x, d') over the topic) / P(x|t)

A document is its stored terms, which leave out stop words, so R is 0. The time t is its calendar day. The mean is
that of the topic's newest 3,000 entries, and only the topics that the index proposes are weighed. Both bound the
work for one document.

N(c) / N makes a small topic's posterior shrink as the stream grows, so no threshold suits a long stream.
"""

from datetime import date, datetime, time, timedelta
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from topicwire.detection.models.base import NOTHING_NEAR, Verdict, topics_near
from topicwire.detection.recluster.draft import Draft
from topicwire.detection.recluster.reassign import iterate
from topicwire.detection.scoring.query import Query
from topicwire.detection.scoring.signals import Probe, number_terms
from topicwire.detection.state.arrays import Places, Records
from topicwire.detection.state.stream import StreamState
from topicwire.detection.state.vectors import MOST_ENTRIES, count_of
from topicwire.detection.state.window import NONE, Window
from topicwire.domain.settings import ModelName
from topicwire.text.compiled import compiled


class Usage(NamedTuple):
    """One day: the sum of TF' for each slot, and the number of documents."""

    shares: NDArray[np.float32]
    documents: int


class PrintedDpm:
    name: ModelName = "dpm-printed"

    def __init__(self) -> None:
        self.threshold = 0.9

    def judge(self, query: Query, state: StreamState) -> Verdict:
        probe = query.probe
        topics = topics_near(probe, state, state.window)
        if not len(topics):
            return NOTHING_NEAR
        return _weigh(probe, topics, state, state.window, _usage_on(_day_of(probe, state), state), is_counted=False)

    def reassign(self, draft: Draft) -> None:
        state = draft.state
        usage_on = cache(lambda day: _usage_on(day, state))

        def weigh(probe: Probe, topics: NDArray[np.int32]) -> Verdict:
            return _weigh(probe, topics, state, draft.window, usage_on(_day_of(probe, state)), is_counted=True)

        iterate(draft, self, weigh)


def _weigh(
    probe: Probe, topics: NDArray[np.int32], state: StreamState, window: Window, usage: Usage, *, is_counted: bool
) -> Verdict:
    """A new document is one of its day's too, or a word's first use of the day would divide by zero."""
    added = 0 if is_counted else 1
    statistics, rows, entries = state.vocabulary.statistics.array, window.rows.array, window.entries.array
    products = _products_with_means(
        statistics, state.vocabulary.places, usage, added, rows, entries, window.newest[topics], probe.vector
    )
    chances = window.sizes_of(topics) / (state.vocabulary.documents + added) * products
    order = np.argsort(-chances, kind="stable")
    # The estimates are no true distribution: on a quiet day they can pass 1.
    probabilities = chances[order] / max(chances.sum(), 1)
    return Verdict(topics[order].tolist(), probabilities.tolist(), max(1 - float(chances.max()), 0.0))


def _day_of(probe: Probe, state: StreamState) -> date:
    return datetime.fromtimestamp(probe.time, state.settings.zone).date()


def _usage_on(day: date, state: StreamState) -> Usage:
    began = datetime.combine(day, time(), state.settings.zone)
    last_moment = began + (timedelta(days=1) - timedelta.resolution)
    rows = state.window.rows.used
    is_of_day = (rows["time"] >= began.timestamp()) & (rows["time"] <= last_moment.timestamp())
    chosen = np.flatnonzero(is_of_day & (rows["folded"] == 0) & (rows["topic"] != NONE))
    shares = np.zeros(state.vocabulary.statistics.count, np.float32)
    _add_shares(shares, rows, state.window.entries.array, chosen)
    return Usage(shares, len(chosen))


@compiled
def _add_shares(shares: NDArray[np.float32], rows: Records, entries: Records, chosen: NDArray[np.int64]) -> None:
    """Add each chosen document's TF' (Eq. 8) into `shares`, by slot."""
    for row in chosen:
        start, end, words = rows[row]["start"], rows[row]["start"] + rows[row]["length"], 0.0
        for place in range(start, end):
            words += count_of(entries[place])
        for place in range(start, end):
            shares[entries[place]["slot"]] += count_of(entries[place]) / words


@compiled
def _products_with_means(
    statistics: Records,
    places: Places,
    usage: Usage,
    added: int,
    rows: Records,
    entries: Records,
    newest_rows: NDArray[np.int32],
    vector: Records,
) -> NDArray[np.float64]:
    """The inner product in Eq. 14 for each topic, given by its newest row. `added` is 1 for a new document."""
    # By place, so the first of each is for the terms that the vector lacks.
    shares, weights = np.zeros(len(vector) + 1), np.zeros(len(vector) + 1)
    for i in range(len(vector)):
        shares[i + 1] = count_of(vector[i])
    shares /= shares.sum()
    uncounted, total = shares * added, 0.0
    for i in range(len(vector)):
        slot, today, ever = vector[i]["slot"], uncounted[i + 1], uncounted[i + 1]
        if slot >= 0:
            today, ever = today + usage.shares[slot], ever + statistics[slot]["total"]
        # P(x|t) / P(x) is today / ever, times a factor that all words share and that Eq. 12 divides out.
        dynamic = shares[i + 1] * today / ever
        weights[i + 1], total = dynamic / (today / (usage.documents + added)), total + dynamic
    products = np.zeros(len(newest_rows))
    number_terms(places, vector, 1)
    for topic, row in enumerate(newest_rows):
        products[topic] = (
            _mean_product(statistics, places, usage.shares, uncounted, weights, rows, entries, row) / total
        )
    number_terms(places, vector, 0)
    return products


@compiled
def _mean_product(
    statistics: Records,
    places: Places,
    today: NDArray[np.float32],
    uncounted: NDArray[np.float64],
    weights: NDArray[np.float64],
    rows: Records,
    entries: Records,
    row: int,
) -> float:
    """Eq. 15 over the topic's newest rows. A signature stands for the documents folded into it."""
    products, members, size = 0.0, 0, 0
    while row != NONE and size < MOST_ENTRIES:
        record, product, total = rows[row], 0.0, 0.0
        for entry in entries[record["start"] : record["start"] + record["length"]]:
            term, frequency = statistics[entry["slot"]], entry["body"] if record["folded"] else count_of(entry)
            own = uncounted[places[entry["slot"]]]
            dynamic = frequency * (today[entry["slot"]] + own) / (term["total"] + own)
            product, total = product + dynamic * weights[places[entry["slot"]]], total + dynamic
        if product > 0:
            products += max(record["folded"], 1) * product / total
        members, size, row = members + max(record["folded"], 1), size + record["length"], record["older"]
    return products / members
