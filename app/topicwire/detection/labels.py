"""The words that people see: a topic's headline, keywords and label, and the words behind a match.

A topic's headline is the most telling among the documents nearest to its centroid, and its label is made from that.
Its keywords are the centroid's weightiest terms.
"""

from topicwire.detection.scoring.query import Query
from topicwire.detection.state.stream import StreamState
from topicwire.detection.state.topics import TopicState
from topicwire.detection.state.vectors import MOST_ENTRIES
from topicwire.domain.assignment import WeightedWord
from topicwire.domain.topic import Headline
from topicwire.text.label import best_headline, label_for

KEYWORDS = 10
_WEIGHED_TERMS = 48
_MOST_ROWS = 500
_COMPARED_HEADLINES = 6


def describe(state: StreamState, topic: TopicState) -> None:
    """Describe a topic by its documents in the window, if it has any."""
    rows = state.window.rows_of(topic.number, _MOST_ROWS)
    records = state.window.rows.array
    # Not by its signature, which may hold the terms of erased documents.
    rows = rows[records["folded"][rows] == 0]
    if not len(rows):
        topic.described_at = 0  # Its next document describes it.
        return
    centroid, _, closeness = state.centroid(rows, _WEIGHED_TERMS)
    # Of two documents both are equally central, and the older headline is the one that readers know.
    ranked = [
        (round(close, 4), -records["entered"][row], -row)
        for close, row in zip(closeness.tolist(), rows.tolist(), strict=False)
    ]
    nearest = [
        member for *_, row in sorted(ranked, reverse=True)[:_COMPARED_HEADLINES] if (member := state.members[-row])
    ]
    keys = state.vocabulary.statistics.array["key"][centroid["slot"]].tolist()
    words = [word for key in keys[: 2 * KEYWORDS] if (word := state.vocabulary.forms.get(key))]
    topic.keywords = [word for word in words if not word[0].isdigit()][:KEYWORDS] or words[:KEYWORDS]
    central = nearest[best_headline([member.headline for member in nearest], topic.keywords)]
    topic.headline, topic.label, topic.described_at = central.headline, label_for(central.headline), topic.documents
    topic.headline_id = central.id
    topic.headlines = {}
    if len(topic.languages) > 1:
        # The most central in each language. Rows that are too old to be weighed come last.
        in_order = [-row for *_, row in sorted(ranked, reverse=True)] + rows[len(ranked) :].tolist()
        topic.headlines = {
            member.language: Headline(member.headline, member.id)
            for row in in_order[::-1]
            if (member := state.members[row])
        }
    topic.headlines[central.language] = Headline(central.headline, central.id)


_MOST_WORDS = 10


def words_behind(query: Query, state: StreamState, topic: TopicState | None) -> tuple[list[WeightedWord], str | None]:
    """Each word's share of the cosine with the topic, or of the document if it would start one; and the label."""
    own = query.probe.vector["body"] * query.idfs[: len(query.probe.vector)]
    words = query.words(len(own))
    if topic:
        centroid, weights, _ = state.centroid(state.window.rows_of(topic.number), MOST_ENTRIES)
        by_slot = dict(zip(centroid["slot"].tolist(), weights.tolist(), strict=True))
        products = own * [by_slot.get(slot, 0.0) for slot in query.probe.vector["slot"].tolist()]
        label = topic.label
    else:
        products = own**2
        label = label_for(query.prepared.headline)
    total = float(products.sum())
    shares = [WeightedWord(word, part / total) for word, part in zip(words, products.tolist(), strict=True) if part]
    return sorted(shares, key=lambda share: -share.weight)[:_MOST_WORDS], label or None
