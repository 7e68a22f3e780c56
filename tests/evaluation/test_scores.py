import math
from collections import Counter
from itertools import combinations, permutations
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from topicwire import Assignment
from topicwire.evaluation.det import det_curve
from topicwire.evaluation.scorecard import Run, score_run
from topicwire.evaluation.scores import (
    adjusted_mutual_information,
    adjusted_rand,
    bcubed_f1,
    cost,
    error_rates,
    first_stories,
    min_cost,
)
from topicwire.evaluation.thresholds import best_threshold

seeded = settings(max_examples=60, derandomize=True, deadline=None, database=None)


def test_bcubed_by_hand():
    # Precisions are 1, 1, 1/3, 2/3, 2/3 and recalls 2/3, 2/3, 1/3, 1, 1.
    assert bcubed_f1("aaabb", "xxyyy") == pytest.approx(11 / 15)
    assert bcubed_f1("aaabb", "yyyxx") == 1


def test_cost_by_hand():
    firsts = first_stories("aabab")
    assert firsts == [True, False, True, False, False]
    assert cost(firsts, [True, True, False, False, False]) == pytest.approx(1 / 2 + 4.9 / 3)


def test_a_curve_cannot_part_equal_novelties():
    curve = det_curve([True, True, False, True, False], [0.9, 0.8, 0.5, 0.5, 0.1])
    assert curve.corners() == [(0, 1), (0, 1 / 3), (0.5, 0), (1, 0)]
    assert (curve.min_cost, curve.false_alarms_at_zero_misses) == (1 / 3, 0.5)


@seeded
@given(st.lists(st.tuples(st.integers(0, 5), st.sampled_from([0, 0.2, 0.5, 0.9, 1])), min_size=1))
def test_the_curve_agrees_with_trying_every_cut(items):
    firsts, novelty = first_stories([story for story, _ in items]), [value for _, value in items]
    cuts = [[value > cut for value in novelty] for cut in [-1, *novelty]]
    assert min_cost(firsts, novelty) == pytest.approx(min(cost(firsts, announced) for announced in cuts))
    flawless = [alarms for misses, alarms in (error_rates(firsts, announced) for announced in cuts) if not misses]
    assert det_curve(firsts, novelty).false_alarms_at_zero_misses == pytest.approx(min(flawless))


def test_unlabelled_documents_are_left_out_and_those_without_a_topic_stand_alone():
    rows = [("1", "x", True), ("2", "y", True), ("3", None, False), ("4", None, False), ("unlabelled", "x", False)]
    answers = [Assignment(id, topic, is_new, float(is_new), [], "dpm", None, None, []) for id, topic, is_new in rows]
    card = score_run(Run("dpm", 0.5, answers, ["x", "x", None, None, "x"], 0), {"1": "a", "2": "a", "3": "b", "4": "c"})
    assert (card.online_topics, card.topics, card.largest) == (4, 3, 2 / 20)
    assert (card.online_f1, card.final_f1) == pytest.approx((6 / 7, 1))
    assert (card.misses, card.false_alarms) == (2 / 3, 1)


@pytest.mark.parametrize("peak", [0.1, 0.55, 0.97])
@pytest.mark.parametrize("start", [0, 0.6, 1])
def test_the_search_climbs_to_a_peak(peak, start):
    assert best_threshold(lambda threshold: -10 * abs(threshold - peak), start) == pytest.approx(peak, abs=0.035)


def test_noise_is_no_reason_to_leave_the_default():
    assert best_threshold(lambda threshold: threshold / 1000, 0.62) == 0.62


@pytest.mark.parametrize(("truth", "found"), [("aaabbcc", "xxyyyzw"), ("aabbab", "xyxyzz"), ("aaab", "wxyz")])
def test_the_adjusted_scores_follow_their_definitions(truth, found):
    def information(one, other):
        cells = Counter(zip(one, other, strict=True)).items()
        return sum(n * math.log(n * len(one) / one.count(a) / other.count(b)) for (a, b), n in cells) / len(one)

    def pairs(one, other):
        return sum(a == b for a, b in combinations(zip(one, other, strict=True), 2))

    for score, measure in ((adjusted_mutual_information, information), (adjusted_rand, pairs)):
        by_chance = fmean(measure(truth, shuffled) for shuffled in set(permutations(found)))
        most = (measure(truth, truth) + measure(found, found)) / 2
        assert score(truth, found) == pytest.approx((measure(truth, found) - by_chance) / (most - by_chance), abs=1e-9)
        assert score(truth, truth.upper()) == score("a", "x") == score("abc", "xyz") == score("aa", "xx") == 1
