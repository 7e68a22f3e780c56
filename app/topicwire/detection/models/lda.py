"""Latent Dirichlet allocation as an online model (section 4.3.2), with one LDA topic for each story.

By day a document's mixture is fitted against the nearby topics, and it joins the heaviest if their cosine passes the
threshold. A mixture always sums to 1, so it cannot tell by itself that a story is new. By night the documents of all
topics that grew are fitted together, and each goes to its heaviest topic.

A window can have thousands of topics, so a document's words may come only from the few near it, and only those pairs
of topic and word have a count. The update is that of collapsed Gibbs sampling with each draw replaced by its
expectation (CVB0). It needs no seed, so every copy of a stream gives the same answer.

    P(topic k | word w, document d) ∝ (n(d, k) + α) (n(k, w) + β) / (n(k) + W β)
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from topicwire.detection.models.base import NOTHING_NEAR, Verdict, topics_near, verdict_by_cosine
from topicwire.detection.recluster.draft import Draft
from topicwire.detection.scoring.query import Query
from topicwire.detection.scoring.signals import MOST_CANDIDATES
from topicwire.detection.state.arrays import Records
from topicwire.detection.state.stream import StreamState
from topicwire.detection.state.vectors import MOST_ENTRIES, count_of, row_weight
from topicwire.detection.state.window import NONE, Window
from topicwire.domain.settings import ModelName
from topicwire.text.compiled import compiled

# The paper's, from section 6.1.
ALPHA, BETA = 0.1, 0.01
_PASSES = 10


class Bags(NamedTuple):
    """The documents to fit. Number d has the entries from `starts[d]`, and may use the topics `choices[d]`."""

    entries: Records
    starts: NDArray[np.int64]
    choices: NDArray[np.int64]


class Tallies(NamedTuple):
    """How often the topic of an entry's choice has its word is `counts[cells[entry, choice]]`. The rest is by topic."""

    cells: NDArray[np.int32]
    counts: NDArray[np.float64]
    # With the prior's mass.
    totals: NDArray[np.float64]
    # The length of the natural parameters.
    norms: NDArray[np.float64]


class Lda:
    name: ModelName = "lda"

    def __init__(self) -> None:
        self.threshold = 0.85

    def judge(self, query: Query, state: StreamState) -> Verdict:
        vector, topics = query.probe.vector, topics_near(query.probe, state, state.window)
        if not len(topics):
            return NOTHING_NEAR
        bags, tallies = _tallied([vector], topics[None], np.zeros(0, np.int32), state, state.window)
        cosines = natural_cosines(bags, tallies)
        mixture = fit_mixtures(bags, tallies, np.full(len(topics), 1 / len(topics)))[0]
        return verdict_by_cosine(topics, cosines, mixture)

    def reassign(self, draft: Draft) -> None:
        rows, window = _unsettled_rows(draft), draft.window
        if not len(rows):
            return
        choices = np.array([_choices_for(row, draft) for row in rows.tolist()], np.int32)
        bags, tallies = _tallied([window.vector(row) for row in rows], choices, rows, draft.state, window)
        heaviest = fit_mixtures(bags, tallies, np.eye(choices.shape[1])[0]).argmax(axis=1)
        for place in np.flatnonzero(heaviest):
            # A topic keeps its last document: the number of topics is chosen elsewhere.
            if len(window.rows_of(choices[place, 0], 2)) > 1:
                draft.move(rows[place : place + 1], int(choices[place, heaviest[place]]))


def _unsettled_rows(draft: Draft) -> NDArray[np.int32]:
    """The documents, in rising order, of the topics that have grown or changed."""
    rows = draft.window.rows.used
    topics = [*rows["topic"][draft.fresh_rows].tolist(), *draft.changed]
    return np.flatnonzero(np.isin(rows["topic"], topics) & (rows["folded"] == 0)).astype(np.int32)


def _choices_for(row: int, draft: Draft) -> list[int]:
    """Its own topic, then the others that its words may come from, filled up with NONE."""
    own, near = draft.window.topic_of(row), topics_near(draft.probe(row), draft.state, draft.window).tolist()
    rivals = [topic for topic in near if topic != own and draft.may_move(row, topic)]
    return [own, *rivals, *[NONE] * (MOST_CANDIDATES - len(rivals))]


def _tallied(
    vectors: Sequence[Records], choices: NDArray[np.int32], own: NDArray[np.int32], state: StreamState, window: Window
) -> tuple[Bags, Tallies]:
    """`own` has the rows of those vectors that are in the window."""
    topics = np.unique(choices[choices != NONE])
    places = np.where(choices == NONE, NONE, np.searchsorted(topics, choices))
    bags = Bags(np.concatenate(vectors), np.cumsum([0, *map(len, vectors)]), places)
    words = state.vocabulary.statistics.count
    return bags, tally(bags, own, window.rows.array, window.entries.array, window.newest[topics], words)


@compiled
def tally(
    bags: Bags, own: NDArray[np.int32], rows: Records, entries: Records, newest_rows: NDArray[np.int32], words: int
) -> Tallies:
    """The words of each topic's newest rows, but for the bags' `own`, which are in rising order."""
    width, topics = bags.choices.shape[1], len(newest_rows)
    cells, counts = np.zeros((len(bags.entries), width), np.int32), np.zeros(len(bags.entries) * width + 1)
    tallies = Tallies(cells, counts, np.full(topics, words * BETA), np.zeros(topics))
    # By slot. The last is for the words that the stream has not had, whose slot is -1.
    uses, cell_of = np.zeros(words + 1, np.float32), np.zeros(words + 1, np.int32)
    choices, used = bags.choices.ravel(), 0
    order = np.argsort(choices)
    edges = np.searchsorted(choices[order], np.arange(topics + 1))
    for topic in range(topics):
        slots, earlier = _add_uses(uses, own, rows, entries, newest_rows[topic]), used
        for user in order[edges[topic] : edges[topic + 1]]:
            for entry in range(bags.starts[user // width], bags.starts[user // width + 1]):
                slot = bags.entries[entry]["slot"]
                if cell_of[slot] <= earlier or slot < 0:
                    used += 1
                    cell_of[slot], counts[used] = used, uses[slot]
                cells[entry, user % width] = cell_of[slot]
        for slot in slots:
            tallies.totals[topic] += uses[slot]
            tallies.norms[topic] += _natural(uses[slot]) ** 2
            uses[slot] = 0
        tallies.norms[topic] **= 0.5
    return tallies


@compiled
def _add_uses(
    uses: NDArray[np.float32], own: NDArray[np.int32], rows: Records, entries: Records, row: int
) -> list[int]:
    """Returns the slots that it raised."""
    slots, size = [], 0
    while row != NONE and size < MOST_ENTRIES:
        record, place = rows[row], np.searchsorted(own, row)
        if place == len(own) or own[place] != row:
            size += record["length"]
            for entry in entries[record["start"] : record["start"] + record["length"]]:
                if uses[entry["slot"]] == 0:
                    slots.append(entry["slot"])
                uses[entry["slot"]] += row_weight(record["folded"]) * count_of(entry)
        row = record["older"]
    return slots


@compiled
def _natural(count: float) -> float:
    """The log of a word's chance over that of a word that is not used: the multinomial's natural parameter."""
    return float(np.log1p(count / BETA))


@compiled
def natural_cosines(bags: Bags, tallies: Tallies) -> NDArray[np.float64]:
    """Between the natural parameters of the one document that was tallied and those of each of its choices."""
    products, squares = np.zeros(tallies.cells.shape[1]), 0.0
    for entry in range(len(bags.entries)):
        weight = _natural(count_of(bags.entries[entry]))
        squares += weight**2
        for choice, cell in enumerate(tallies.cells[entry]):
            products[choice] += weight * _natural(tallies.counts[cell])
    return np.asarray(products / np.sqrt(squares) / tallies.norms[bags.choices[0]])


@compiled
def fit_mixtures(bags: Bags, tallies: Tallies, start: NDArray[np.float64]) -> NDArray[np.float64]:
    """How many of each document's words come from each of its choices. They are added to the tallies."""
    shares, mixtures = np.zeros(tallies.cells.shape), np.zeros(bags.choices.shape)
    weights = start.copy()
    for done in range(_PASSES + 1):
        for document, choices in enumerate(bags.choices):
            usable = np.count_nonzero(choices != NONE)
            for entry in range(bags.starts[document], bags.starts[document + 1]):
                cells, times, mass = tallies.cells[entry], count_of(bags.entries[entry]), 0.0
                for k in range(usable):
                    if done:
                        # One token's share is left out of each count.
                        left = shares[entry, k]
                        chance = (tallies.counts[cells[k]] - left + BETA) / (tallies.totals[choices[k]] - left)
                        weights[k] = (mixtures[document, k] - left + ALPHA) * chance
                    mass += weights[k]
                for k in range(usable):
                    change = times * (weights[k] / mass - shares[entry, k])
                    shares[entry, k] = weights[k] / mass
                    mixtures[document, k] += change
                    tallies.counts[cells[k]] += change
                    tallies.totals[choices[k]] += change
    return mixtures
