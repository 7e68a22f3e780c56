"""The compiled search and signals against plain sums over dicts."""

import math
import random
from collections import Counter

import numpy as np
import pytest

from topicwire import Detector, Document
from topicwire.detection.scoring.query import query_for
from topicwire.detection.scoring.signals import candidates_for
from topicwire.detection.state.vocabulary import log_documents
from topicwire.text.prepared import Languages, prepare

WORDS = [a + b + c for a in ("bal", "dor", "fen", "gur", "kil") for b in "aeiou" for c in ("mk", "pt", "sk", "vn")]


def article(chance):
    story = chance.randrange(12)
    return Document(title=" ".join(chance.choices(WORDS[8 * story : 8 * story + 8], k=6) + chance.sample(WORDS, 2)))


def unit(state, vector):
    log_uses, log_total = state.vocabulary.statistics.array["log_uses"], log_documents(state.vocabulary.documents)
    weights = {int(entry["slot"]): float(entry["body"]) * (log_total - log_uses[entry["slot"]]) for entry in vector}
    return Counter({slot: weight / length(weights) for slot, weight in weights.items()})


def length(vector):
    return math.hypot(*vector.values())


def dot(one, other):
    return sum(weight * other[slot] for slot, weight in one.items())


@pytest.mark.parametrize("seed", range(5))
def test_signals_match_their_definitions(seed):
    chance, detector = random.Random(seed), Detector()
    for _ in range(150):
        detector.assign(article(chance))
    state = detector._engine.state
    probe = query_for(prepare(article(chance), Languages()), 0.0, state).probe
    near, own = candidates_for(probe, state, 1.0), unit(state, probe.vector)
    assert len(set(near.topics.tolist())) == len(near.topics) > 1
    for topic, signal in zip(near.topics, near.signals, strict=True):
        members = [unit(state, state.window.vector(row)) for row in state.window.rows_of(topic)]
        centroid, cosines = sum(members, Counter()), [dot(own, member) for member in members]
        pairs = [dot(one, other) for one in members for other in members if one is not other]
        expected = {
            "centroid": dot(own, centroid) / length(centroid),
            "nearest": max(cosines),
            "mean": np.mean(cosines),
            "core": sum(centroid[slot] ** 2 for slot in own) / length(centroid) ** 2,
            "shared": len(own.keys() & centroid.keys()),
            "size": len(members),
            "cohesion": (sum(pairs) + 0.4) / (len(pairs) + 2),
        }
        assert {name: signal[name] for name in expected} == pytest.approx(expected, rel=1e-4)
    closest = max(range(state.window.rows.count), key=lambda row: dot(own, unit(state, state.window.vector(row))))
    assert state.window.topic_of(closest) in near.topics
    assert not state.vocabulary.places.any()
