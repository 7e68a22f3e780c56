"""The two rules at their edges. The dirty-news tests show them at work."""

import numpy as np
import pytest

from topicwire.detection.scoring.rules import overruled, storyline_ceiling
from topicwire.detection.scoring.signals import SIGNALS


def score_after(score=5.0, is_document=True, **values):
    signals = np.zeros(1, SIGNALS)
    for name, value in values.items():
        signals[name] = value
    return overruled(np.array([score]), signals, is_document)[0]


@pytest.mark.parametrize(
    ("size", "shared", "things", "terms", "is_passing"),
    [
        pytest.param(1, 1, 1, 6, True, id="one word in common"),
        pytest.param(1, 2, 1, 6, True, id="one name of two words"),
        pytest.param(1, 2, 2, 6, False, id="a name and a word"),
        pytest.param(1, 2, 1, 3, False, id="the name is nearly all that it says"),
        pytest.param(2, 1, 1, 6, False, id="a topic of several documents is left to the network"),
    ],
)
def test_one_shared_name_does_not_join_two_documents(size, shared, things, terms, is_passing):
    values = {"size": size, "shared": shared, "shared_things": things, "terms": terms}
    assert (score_after(**values) < 0) == is_passing
    assert score_after(is_document=False, **values) == 5


@pytest.mark.parametrize("is_document", [True, False])
@pytest.mark.parametrize(
    ("size", "supporters", "nearest", "is_link"),
    [
        pytest.param(4, 2, 0.6, True, id="like one half, and nothing like the other"),
        pytest.param(4, 3, 0.6, False, id="like most"),
        pytest.param(4, 2, 0.3, False, id="close to none"),
        pytest.param(2, 1, 0.6, False, id="two documents are no chain"),
        pytest.param(30, 4, 0.6, True, id="like a few of a large topic"),
        pytest.param(30, 10, 0.6, False, id="like one side of a large topic"),
    ],
)
def test_the_next_link_of_a_chain_is_doubted(size, supporters, nearest, is_link, is_document):
    values = {"size": size, "sample": size, "support": supporters / size, "nearest": nearest}
    assert (score_after(is_document=is_document, **values) < 0) == is_link


@pytest.mark.parametrize(
    ("topics", "sample", "supporters", "is_link"),
    [
        pytest.param(6, 12, 2, True, id="like one topic of six"),
        pytest.param(6, 12, 4, False, id="like two"),
        pytest.param(2, 12, 2, False, id="two topics are no chain"),
        pytest.param(60, 120, 8, False, id="like one thread of a long affair"),
    ],
)
def test_the_next_link_of_a_chain_of_topics_is_doubted(topics, sample, supporters, is_link):
    signals = np.zeros(1, SIGNALS)
    signals["topics"], signals["sample"], signals["support"] = topics, sample, supporters / sample
    assert (storyline_ceiling(signals[0]) < 0) == is_link


def test_a_rule_never_raises_a_score():
    assert score_after(-9.0, size=1, shared=1, shared_things=1, terms=6) == -9
