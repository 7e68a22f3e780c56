"""Two rules at their edges. The dirty-news tests show all the rules at work."""

import numpy as np
import pytest

from topicwire.detection.scoring.rules import any_ruled_out
from topicwire.detection.scoring.signals import SIGNALS


@pytest.mark.parametrize(
    ("wording", "clash", "is_template"),
    [
        pytest.param(0.9, 0.35, True, id="the same words, and some other names"),
        pytest.param(0.5, 0.9, True, id="a table of figures among many, with none of their names"),
        pytest.param(0.9, 0.1, False, id="the same words and names"),
        pytest.param(0.5, 0.6, False, id="a follow-up that brings new people"),
        pytest.param(0.3, 1.0, False, id="another angle, in other words"),
    ],
)
def test_a_template_is_like_wording_with_other_names(wording, clash, is_template):
    signals = np.zeros(1, SIGNALS)
    signals["wording"], signals["clash"], signals["shared"] = wording, clash, 10
    assert any_ruled_out(signals) == is_template


@pytest.mark.parametrize(
    ("size", "claim", "spread", "is_passing"),
    [
        pytest.param(1, 1.0, 0.01, True, id="one earlier document has the name"),
        pytest.param(2, 1.0, 0.01, False, id="the name is this story's alone"),
        pytest.param(9, 0.2, 0.01, True, id="most uses of the name are in other stories"),
        pytest.param(2, 1.0, 1.0, True, id="a keyword feed began with two items of one story"),
        pytest.param(5, 1.0, 1.0, False, id="the stream is about one story"),
    ],
)
def test_one_shared_name_joins_only_a_topic_that_it_stands_for(size, claim, spread, is_passing):
    signals = np.zeros(1, SIGNALS)
    signals["shared"], signals["shared_things"], signals["terms"] = 1, 1, 6
    signals["size"], signals["claim"], signals["spread"] = size, claim, spread
    assert any_ruled_out(signals) == is_passing
