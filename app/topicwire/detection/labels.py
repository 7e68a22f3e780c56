"""The words that people see: a topic's headline, keywords and label, and the words behind a match.

A topic's headline is the most telling among the documents nearest to its centroid, and its label is made from that.
Its keywords are the centroid's weightiest terms, which `text/wording.py` sifts and spells when the topic is read.
"""

from collections import Counter, defaultdict
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from topicwire.detection.scoring.query import Query
from topicwire.detection.state.stream import StreamState
from topicwire.detection.state.topics import TopicState
from topicwire.detection.state.vectors import MOST_ENTRIES
from topicwire.domain.assignment import WeightedWord
from topicwire.domain.topic import Headline
from topicwire.text.label import best_headline, label_for
from topicwire.text.lexicon import lexicon_for

KEYWORDS = 10
_MOST_ROWS = 500
_COMPARED_HEADLINES = 6


def describe(state: StreamState, topic: TopicState) -> None:
    """Describe a topic by its documents in the window, if it has any."""
    rows = state.window.rows_of(topic.number, _MOST_ROWS)
    # Not by its signature, which may hold the terms of erased documents.
    rows = rows[state.window.rows.array["folded"][rows] == 0]
    if not len(rows):
        topic.described_at = 0  # Its next document describes it.
        return
    centroid, _, closeness = state.centroid(rows, 2 * KEYWORDS)
    keys = state.vocabulary.statistics.array["key"][centroid["slot"]].tolist()
    words = list(filter(None, map(state.vocabulary.forms.get, keys)))
    topic.keywords = [word for word in words if not word[0].isdigit()][:KEYWORDS] or words[:KEYWORDS]
    ranked = _most_central_first(state, rows, closeness)
    nearest = list(filter(None, map(state.members.at, ranked[:_COMPARED_HEADLINES])))
    central = nearest[best_headline([member.headline for member in nearest], topic.keywords)]
    topic.headline, topic.label, topic.described_at = central.headline, label_for(central.headline), topic.documents
    topic.headline_id = central.id
    # The most central in each language.
    members = filter(None, map(state.members.at, reversed(ranked))) if len(topic.languages) > 1 else ()
    topic.headlines = {member.language: Headline(member.headline, member.id) for member in members}
    topic.headlines[central.language] = Headline(central.headline, central.id)


def _most_central_first(state: StreamState, rows: NDArray[np.int32], closeness: NDArray[np.float32]) -> list[int]:
    """Rows that are too old to be weighed come last."""
    listed: list[int] = rows.tolist()
    if len(listed) == 1:
        return listed
    # Of two documents both are equally central, and the older headline is the one that readers know.
    distances = [-round(close, 4) for close in closeness.tolist()]
    ranked = sorted(zip(distances, state.window.rows.array["entered"][rows].tolist(), listed, strict=False))
    return [row for _, _, row in ranked] + listed[len(ranked) :]


_MOST_HEADLINES, _MOST_HEADLINE_WORDS = 5000, 50


def headline_terms(state: StreamState, rows: NDArray[np.intp]) -> Counter[int]:
    """By key, how many different headlines have each term. Of very many rows, the latest are read."""
    members = filter(None, map(state.members.at, rows[-_MOST_HEADLINES:].tolist()))
    by_language: dict[str, set[str]] = defaultdict(set)
    for member in members:
        if not member.duplicate_of:
            by_language[member.language].add(member.headline)
    counts = Counter[int]()
    for language, headlines in by_language.items():
        tokens, bounds = lexicon_for(language).tokens_of_many(list(headlines), _MOST_HEADLINE_WORDS)
        keys = tokens["key"].tolist()
        counts.update(key for first, last in pairwise(bounds.tolist()) for key in set(keys[first:last]))
    return counts


_MOST_WORDS = 10


def words_behind(query: Query, state: StreamState, topic: TopicState | None) -> tuple[list[WeightedWord], str | None]:
    """Each word's share of the cosine with the topic, or of the document if it would start one; and the label."""
    own = query.probe.vector["body"] * query.idfs[: len(query.probe.vector)]
    words = query.words(len(own))
    if topic:
        centroid, weights, _ = state.centroid(state.window.rows_of(topic.number), MOST_ENTRIES)
        by_slot = dict(zip(centroid["slot"].tolist(), weights.tolist(), strict=True))
        products = own * [by_slot.get(slot, 0.0) for slot in query.probe.vector["slot"].tolist()]
        label = topic.shown_label
    else:
        products = own**2
        label = label_for(query.prepared.headline)
    total = float(products.sum())
    shares = [WeightedWord(word, part / total) for word, part in zip(words, products.tolist(), strict=True) if part]
    return sorted(shares, key=lambda share: -share.weight)[:_MOST_WORDS], label or None
