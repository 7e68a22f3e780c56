"""The search for near vectors, in a window too large to compare whole."""

import numpy as np
import pytest

from topicwire.detection.state.sketches import COMPARED_ROWS, Sketches
from topicwire.detection.state.window import ROW

COUNT = 2 * COMPARED_ROWS
NO_TOPICS = np.zeros(0, np.int32)


@pytest.fixture(scope="module", params=[96, 384, 1024])
def window(request):
    """Each row is a topic of its own, a second after the one before."""
    vectors = np.random.default_rng(0).standard_normal((COUNT, request.param), np.float32)
    rows, sketches = np.zeros(COUNT, ROW), Sketches()
    rows["topic"] = rows["time"] = np.arange(COUNT)
    for row, vector in enumerate(vectors):
        sketches.put(row, vector)
    return vectors, rows, sketches


def near(vector, cosine, seed):
    noise = np.random.default_rng([1, seed]).standard_normal(len(vector), np.float32)
    return cosine * vector + (1 - cosine**2) ** 0.5 * noise


@pytest.mark.parametrize(("first", "cosine", "least"), [(COUNT - 200, 0.7, 195), (0, 0.9, 185), (0, 0.7, 80)])
def test_near_rows_are_found_however_old(window, first, cosine, least):
    vectors, rows, sketches = window
    found = [
        row in sketches.search(rows, near(vectors[row], cosine, row), 0.0, np.inf, NO_TOPICS, 3)
        for row in range(first, first + 200)
    ]
    assert sum(found) >= least


@pytest.mark.parametrize("row", [7, COUNT - 7])
def test_a_row_out_of_reach_is_not_proposed_and_a_known_topic_only_once(window, row):
    vectors, rows, sketches = window
    assert row not in sketches.search(rows, vectors[row], row + 100.0, 99.0, NO_TOPICS, 3)
    found = sketches.search(rows, vectors[row], row + 100.0, 100.0, np.array([1, row], np.int32), 3).tolist()
    assert (found[:2], found.count(row)) == ([1, row], 1)


def test_dropped_rows_are_never_found_and_a_restart_changes_no_answer(window):
    vectors, rows, sketches = window
    live = Sketches(sketches.bits.copy())
    live.bits[:100:2] = 0
    restarted = Sketches(live.bits.copy())
    for row in range(100):
        one, other = (each.search(rows, vectors[row], 0.0, np.inf, NO_TOPICS, 3).tolist() for each in (live, restarted))
        assert (one, row in one) == (other, row % 2 == 1)
