"""The search for near vectors, in a window too large to compare whole."""

import numpy as np
import pytest

from topicwire.detection.state.sketches import COMPARED_ROWS, NEAREST_TOPICS, Sketches
from topicwire.detection.state.window import ROW

COUNT = 2 * COMPARED_ROWS


@pytest.fixture(scope="module", params=[96, 384, 1024])
def window(request):
    """Each row is a topic of its own, a second after the one before."""
    vectors = np.random.default_rng(0).standard_normal((COUNT, request.param), np.float32)
    rows, sketches = np.zeros(COUNT, ROW), Sketches()
    rows["topic"] = rows["time"] = np.arange(COUNT)
    for row, vector in enumerate(vectors):
        sketches.put(row, vector)
    return vectors, rows, sketches


def proposed(sketches, rows, vector, time=0.0, reach=np.inf):
    return sketches.search(rows, vector, time, reach)[0][:3].tolist()


def near(vector, cosine, seed):
    noise = np.random.default_rng([1, seed]).standard_normal(len(vector), np.float32)
    return cosine * vector + (1 - cosine**2) ** 0.5 * noise


@pytest.mark.parametrize(("first", "cosine", "least"), [(COUNT - 200, 0.7, 195), (0, 0.9, 185), (0, 0.7, 80)])
def test_near_rows_are_found_however_old(window, first, cosine, least):
    vectors, rows, sketches = window
    found = [row in proposed(sketches, rows, near(vectors[row], cosine, row)) for row in range(first, first + 200)]
    assert sum(found) >= least


@pytest.mark.parametrize("row", [7, COUNT - 7])
def test_a_row_out_of_reach_is_not_proposed(window, row):
    vectors, rows, sketches = window
    assert row not in proposed(sketches, rows, vectors[row], row + 100.0, 99.0)
    assert row in proposed(sketches, rows, vectors[row], row + 100.0, 100.0)


def test_a_large_topic_takes_one_place_and_its_cosine_is_that_of_its_nearest_row(window):
    vectors, rows, sketches = window
    rows = rows.copy()
    rows["topic"][100:] = 100
    topics, cosines = sketches.search(rows[:5000], near(vectors[200], 0.8, 0), 0.0, np.inf)
    assert (topics[0], len(set(topics))) == (100, NEAREST_TOPICS)
    assert cosines[0] == pytest.approx(0.8, abs=0.1)
    assert cosines[-1] < 0.2


def test_dropped_rows_are_never_found_and_a_restart_changes_no_answer(window):
    vectors, rows, sketches = window
    live = Sketches(sketches.bits.copy())
    live.bits[:100:2] = 0
    restarted = Sketches(live.bits.copy())
    for row in range(100):
        one, other = (proposed(each, rows, vectors[row]) for each in (live, restarted))
        assert (one, row in one) == (other, row % 2 == 1)


def test_the_order_in_which_rows_get_their_vectors_changes_no_chain():
    random = np.random.default_rng(3)
    vectors = (random.normal(size=384) + 0.3 * random.normal(size=(200, 384))).astype(np.float32)
    late = Sketches()
    for row in random.permutation(len(vectors)).tolist():
        late.put(row, vectors[row])
    restarted = Sketches(late.bits)
    assert np.array_equal(late._newest, restarted._newest)
    assert np.array_equal(late._older, restarted._older)
