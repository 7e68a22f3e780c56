import random
from collections import Counter

import pytest

from tests.support.engine import ServedDetector
from tests.support.news import invented_stream
from topicwire import StreamSettings
from topicwire.detection.effects.kinds import Merged, Moved, Split
from topicwire.evaluation.fitting.truth import Truth


def precisions_and_recalls(labels, topics):
    """B-cubed's two sums together, a document at a time."""
    total = 0.0
    for id, label in labels.items():
        companions = [other for other in labels if topics[other] == topics[id]]
        right = sum(labels[other] == label for other in companions)
        total += right / len(companions) + right / list(labels.values()).count(label)
    return total


@pytest.mark.parametrize("seed", range(20))
def test_the_gain_is_what_a_join_adds_to_bcubed(seed):
    rng = random.Random(seed)
    labels = {str(number): rng.choice("aaabbcd") for number in range(rng.randint(2, 30))}
    topics = {id: rng.randrange(4) for id in labels}
    one, other = (Counter(labels[id] for id in labels if topics[id] == topic) for topic in (0, 1))
    joined = {id: max(topic, 1) for id, topic in topics.items()}
    expected = precisions_and_recalls(labels, joined) - precisions_and_recalls(labels, topics)
    assert Truth(labels).gain(one, other) == pytest.approx(expected)
    assert Truth(labels).gain(other, one) == pytest.approx(expected)


LONG_AFFAIR = {str(number): "war" for number in range(200)} | {"200": "chess"}


@pytest.mark.parametrize(("patience", "size"), [(0, 200), (0.5, 20), (1, 2)])
def test_patience_makes_a_long_affair_count_as_smaller(patience, size):
    assert Truth(LONG_AFFAIR, patience).gain(Counter(war=1), Counter(war=1)) == pytest.approx(2 / size)


def test_patience_forgives_a_stranger_in_a_piece_but_joins_no_strangers():
    hasty, patient = Truth(LONG_AFFAIR), Truth(LONG_AFFAIR, 1)
    pieces = Counter(war=3, chess=1), Counter(war=4)
    assert hasty.gain(*pieces) < 0 < patient.gain(*pieces)
    assert hasty.gain(Counter(war=4), Counter(chess=1)) == patient.gain(Counter(war=4), Counter(chess=1)) < 0


def test_it_follows_the_labels_through_merges_splits_and_moves():
    documents, detector = invented_stream(days=2), ServedDetector(StreamSettings(recluster=False))
    truth, state = Truth({document.id: str(document.metadata) for document in documents[1:]}), detector.state
    for document in documents:
        truth.record(detector.assign(document))
    first, second, third, *_ = sorted(state.topics.values(), key=lambda topic: -topic.documents)
    ids = state.document_ids(first)
    changes = detector.apply(
        Split(first.id, "part", ids[:1]), Moved(second.id, first.id, ids[1:2]), Merged([second.id, third.id])
    )
    assert {"topic.split", "documents.moved", "topic.merged"} <= {notice.type for notice in changes.notices}
    for notice in changes.notices:
        truth.follow(notice)
    for topic in state.topics.values():
        expected = Counter(truth.labels[id] for id in state.document_ids(topic) if id in truth.labels)
        assert truth.by_topic[topic.id] == truth.of(state, state.window, [topic.number]) == expected
