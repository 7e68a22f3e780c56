"""The compiled network against sums by hand, and against plain Python."""

import json

import numpy as np
import pytest

from topicwire.detection.scoring.network import Network
from topicwire.detection.scoring.weights import FEATURES, SHIPPED_WEIGHTS, WEIGHTS_FILE, Weights

# One unit: own = max(10 * cosine - 2 * hours - 1, 0), and units = own + max(own / 2 - 2 * rivals / 4 + 1, 0).
TABLE = {
    "features": {"cosine": [0, 0.8, 10], "hours": [0.5, 3, -2]},
    "first": [-1],
    "second": [[0.5], [-2], [1]],
    "last": [2, -3],
}


def scores(*rows, names=("cosine", "hours")):
    return Network.from_table(names, TABLE).scores(np.array(rows, np.float32)).tolist()


def test_a_case_worked_by_hand():
    # Alone, own is 4, and the second layer adds 3.
    assert scores([0.6, 0.5]) == pytest.approx([2 * 7 - 3])
    # Own is 4, 2 and 0, the rivals' sums are 2, 4 and 6, and the second layer adds 2, 0 and 0.
    assert scores([0.6, 0.5], [0.5, 1], [0.1, 2]) == pytest.approx([2 * 6 - 3, 2 * 2 - 3, -3])


def test_a_feature_is_held_within_its_range():
    assert scores([50, -7]) == scores([0.8, 0.5]) != scores([0.7, 0.5])


def test_features_are_found_by_name_and_an_unknown_one_counts_for_nothing():
    assert scores([0.5, 99, 0.6], names=("hours", "colour", "cosine")) == scores([0.6, 0.5])


def test_no_candidates_get_no_scores():
    assert Network.from_table(["cosine", "hours"], TABLE).scores(np.zeros((0, 2), np.float32)).tolist() == []


def plain_scores(network, candidates):
    ranges, first, second, last = (part.tolist() for part in network)

    def weighed(inputs, weights):
        return sum(value * weight for value, weight in zip([*inputs, 1], weights, strict=True))

    def layer(inputs, weights):
        return [max(weighed(inputs, column), 0) for column in zip(*weights, strict=True)]

    held = [[min(max(value, low), high) for value, (low, high) in zip(row, ranges, strict=True)] for row in candidates]
    own, found = [layer(row, first) for row in held], []
    for mine in own:
        rivals = [sum(other[unit] for other in own if other is not mine) / 4 for unit in range(len(mine))]
        found.append(weighed([a + b for a, b in zip(mine, layer(mine + rivals, second), strict=True)], last))
    return found


@pytest.mark.parametrize("count", [1, 2, 9])
@pytest.mark.parametrize("part", FEATURES)
def test_the_shipped_networks_score_as_plain_python_does(part, count):
    network = getattr(SHIPPED_WEIGHTS, part)
    low, high = network.ranges.T
    features = np.random.default_rng(count).uniform(low - 0.2, high + 0.2, (count, len(low))).astype(np.float32)
    assert network.scores(features) == pytest.approx(plain_scores(network, features.tolist()), rel=1e-4, abs=1e-3)


def test_weights_come_back_from_their_tables():
    again = Weights.from_tables(SHIPPED_WEIGHTS.as_tables())
    for part in FEATURES:
        assert all(map(np.array_equal, getattr(again, part), getattr(SHIPPED_WEIGHTS, part)))


@pytest.mark.parametrize("part", FEATURES)
def test_the_shipped_weights_were_fitted_to_the_present_features(part):
    assert json.loads(WEIGHTS_FILE.read_bytes())[part]["features"].keys() == set(FEATURES[part])
