"""The array structures against plain Python."""

import cmath
import random

import numpy as np
import pytest

from tests.support.news import at, invented_stream
from topicwire import Detector, Document, StreamSettings
from topicwire.detection.state.arrays import KeyTable
from topicwire.detection.state.bursts import HORIZON_DAYS, normalised
from topicwire.detection.state.vectors import ENTRY
from topicwire.detection.state.window import NONE, Window


def test_key_table_is_a_dict():
    rng, table, plain = np.random.default_rng(0), KeyTable(), {}
    for _ in range(40):
        keys, values = rng.integers(1, 900, 50) << 33, rng.integers(0, 99, 50, np.int32)
        table.put(keys, values)
        plain.update(zip(keys.tolist(), values.tolist(), strict=True))
    asked = np.arange(1, 1000) << 33
    assert table.get(asked).tolist() == [plain.get(key, -1) for key in asked.tolist()]
    assert table.count == len(plain)


def test_chains_follow_moves_drops_and_compaction():
    rng, window, topics = random.Random(0), Window(), []
    for row in range(300):
        topics.append(rng.randrange(90))
        window.add(np.array([(row, 1, 1, 0, 0, 1)] * (1 + row % 3), ENTRY), topics[-1], 0, 0, 0, 1)
    for row in rng.sample(range(300), 200):
        topics[row] = rng.choice([NONE, rng.randrange(120)])
        window.move(np.array([row], np.int32), topics[row])
    for _ in range(2):
        for topic in range(120):
            vectors = [window.vector(row)["slot"].tolist() for row in window.rows_of(topic)]
            assert vectors == [[row] * (1 + row % 3) for row in reversed(range(300)) if topics[row] == topic]
        window.compact()


def test_burst_scores_are_the_strongest_wave_with_empty_days_missing():
    detector = Detector(StreamSettings(recluster=False))
    storms = {0: 0, 1: 2, 2: 6, 5: 3, 6: 0, 7: 0}
    for day, count in storms.items():
        for number in range(10):
            # The clock turns on a day's third document, so the first three are alike on every day.
            word = "hurricane" if 3 <= number < 3 + count else "calm"
            detector.assign(Document(id=f"{day}/{number}", title=f"{word} weather", published_at=at(day)))
    state = detector._engine.state
    days = state.trajectories.days
    slots, scores = state.trajectories.scores(state.vocabulary.statistics.used)
    keys = state.vocabulary.statistics.used["key"][slots].tolist()
    by_word = {state.vocabulary.forms[key]: score for key, score in zip(keys, scores, strict=True)}

    shares = [count / day.documents for count, day in zip(storms.values(), days, strict=False)]
    mean = sum(shares) / len(shares)
    waves = [
        sum((y - mean) * cmath.exp(-2j * cmath.pi * k * t / HORIZON_DAYS) for t, y in zip(storms, shares, strict=False))
        for k in range(1, HORIZON_DAYS)
    ]
    assert by_word["hurricane"] == pytest.approx(max(abs(wave) ** 2 for wave in waves), rel=1e-4)
    assert by_word["weather"] == pytest.approx(0, abs=1e-9)


def test_normalised_burst_by_hand():
    assert normalised(np.array([0, 2], np.float32)).tolist() == [0.25, 0.75]


@pytest.mark.parametrize("large_window_rows", [0, 100_000])
def test_ageing_the_vocabulary_keeps_the_topics(monkeypatch, large_window_rows):
    monkeypatch.setattr("topicwire.detection.state.stream._LARGE_WINDOW_ROWS", large_window_rows)
    monkeypatch.setattr("topicwire.detection.state.vocabulary._MEMORY_DOCUMENTS", 100)
    detector, documents = Detector(StreamSettings(recluster=False, revive_days=0)), invented_stream(days=40)
    answers = [detector.assign(document) for document in documents]
    pairs = {(document.metadata, answer.topic_id) for document, answer in zip(documents, answers, strict=True)}
    assert len(pairs) <= 165
    assert len({topic for _, topic in pairs}) == len(pairs)
    assert detector._engine.state.vocabulary.statistics.count < 300 + 14 * 160 / 2


def test_a_topics_totals_are_its_rows_sums_and_the_same_after_loading():
    rng, window = random.Random(1), Window()
    for step in range(400):
        hour = step - rng.choice([0, 0, 200])
        window.add(np.ones(1, ENTRY), rng.randrange(70), 0, 0, hour, 1, folded=rng.choice([0, 0, 2, 9]))
        if step % 7 == 0:
            rows = np.array(rng.sample(range(step + 1), min(step, 3)), np.int32)
            window.move(rows, rng.choice([NONE, rng.randrange(70)]))
    for topic in range(70):
        rows, (size, mass, hour) = window.rows.array[window.rows_of(topic)], window.totals[topic].tolist()
        assert size == np.clip(rows["folded"], 1, 4).sum()
        assert mass == pytest.approx((np.maximum(rows["folded"], 1) * 0.5 ** ((hour - rows["hour"]) / 72)).sum())
    loaded = Window()
    loaded.restore(window.rows.used, window.entries.used, window.traits.used)
    assert loaded.totals[:70].tolist() == window.totals[:70].tolist()
