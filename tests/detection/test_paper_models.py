"""The paper's models against hand-worked cases and slow, plain code."""

import math
import random
from collections import Counter, defaultdict

import numpy as np
import pytest
from scipy.special import ive

from tests.support.news import at, made_up_words, warm_up
from topicwire import Detector, Document, StreamSettings
from topicwire.detection.models.choice import MODELS
from topicwire.detection.models.vmf import estimated_kappas, log_normaliser, posteriors
from topicwire.detection.recluster.draft import Draft
from topicwire.detection.state.vectors import MOST_ENTRIES
from topicwire.text.prepared import Languages, prepare

WORDS = made_up_words(random.Random(1), 40)


def detector_for(model, **choices):
    return Detector(StreamSettings(model=model, fallback="none", recluster=False, language="en", **choices))


def document(words, days=0.0):
    return Document(text=" ".join(WORDS[word] for word in words), published_at=at(days))


def random_documents(seed):
    rng = random.Random(seed)
    themes = [range(start, start + 7) for start in (1, 6, 11)]
    return [([0, *rng.choices(rng.choice(themes), k=rng.randint(6, 12))], place // 8) for place in range(30)]


def printed_posteriors(filed, words, day):
    """Eq. 12-14. `filed` has the words, day and topic of each earlier document."""
    everything = [*filed, (words, day, None)]
    today = [item for item in everything if item[1] == day]

    def usage(word, documents):
        return sum(item[0].count(word) / len(item[0]) for item in documents) / len(documents)

    def dynamic(text):
        raw = {x: n / len(text) * usage(x, today) / usage(x, everything) for x, n in Counter(text).items()}
        return {x: weight / sum(raw.values()) for x, weight in raw.items() if weight}

    own, chances = dynamic(words), defaultdict(float)
    for text, _, topic in filed:
        product = sum(weight * own[x] / usage(x, today) for x, weight in dynamic(text).items() if x in own)
        chances[topic] += product / len(everything)
    return chances


def test_printed_dpm_by_hand():
    # On a single day TF'' is TF'. P(x|t) of the shared word is (1/2 + 1/4) / 2, so 1/2 * (1/2 * 1/4) / (3/8) = 1/6.
    detector = detector_for("dpm-printed")
    detector.assign(document([0, 1]))
    answer = detector.assign(document([0, 2, 2, 3]))
    assert (answer.candidates[0].probability, answer.novelty) == pytest.approx((1 / 6, 5 / 6))


@pytest.mark.parametrize("seed", range(3))
def test_printed_dpm_is_the_papers_equations(seed):
    detector, filed = detector_for("dpm-printed", threshold=0.8), []
    for words, day in random_documents(seed):
        answer = detector.assign(document(words, day))
        assert answer.novelty == pytest.approx(
            max(1 - max([0, *printed_posteriors(filed, words, day).values()]), 0), abs=1e-5
        )
        filed.append((words, day, answer.topic_id))
    assert 1 < len({topic for *_, topic in filed}) <= 8


def test_printed_dpm_on_articles_and_large_topics():
    """Every candidate's posterior, from a dense matrix of all documents by all words."""
    rng, words = random.Random(2), made_up_words(random.Random(2), 300)
    detector, counts, days, topics, largest = detector_for("dpm-printed", threshold=0.98), [], [], [], 0
    for place in range(120):
        start = rng.choice([0, 0, 100, 200])
        text = rng.choices(range(start, start + 100), k=rng.randint(80, 200)) + rng.sample(range(300), 2)
        answer = detector.assign(Document(text=" ".join(words[x] for x in text), published_at=at(place // 25)))
        counts.append(np.bincount(text, minlength=300))
        days.append(place // 25)
        static = np.array([row / row.sum() for row in counts])  # Eq. 8
        today, ever = static[np.equal(days, days[-1])].mean(axis=0), static.mean(axis=0)
        dynamic = static * today / np.maximum(ever, 1e-30)
        dynamic /= np.maximum(dynamic.sum(axis=1, keepdims=True), 1e-30)  # Eq. 12
        vectors = dynamic / np.sqrt(np.maximum(today, 1e-30))  # Eq. 13
        posteriors = {}
        for topic in set(topics):
            members = [row for row in reversed(range(place)) if topics[row] == topic]
            terms = np.count_nonzero(static[members], axis=1)
            newest = np.array(members)[terms.cumsum() - terms < MOST_ENTRIES]
            posteriors[topic] = len(members) / len(counts) * vectors[-1] @ vectors[newest].mean(axis=0)  # Eq. 14, 15
            largest = max(largest, terms.sum())
        # The index may leave out a topic that shares only a few light words, but never the one to join.
        proposed = [posteriors[candidate.topic_id] for candidate in answer.candidates]
        assert answer.novelty == pytest.approx(max(1 - max(proposed, default=0), 0), abs=1e-4)
        shares = [posterior / max(sum(proposed), 1) for posterior in proposed]
        assert [candidate.probability for candidate in answer.candidates] == pytest.approx(shares, abs=1e-4)
        best = max(posteriors, key=posteriors.get, default=None)
        assert answer.topic_id == best if posteriors.get(best, 0) >= 0.02 else answer.is_new
        topics.append(answer.topic_id)
    assert largest > MOST_ENTRIES
    assert len(set(topics)) > 1


def unit_vectors(state, probe):
    """The filed documents' and the probe's, as rows."""
    draft, size = Draft(state), state.vocabulary.statistics.count
    probes = [*map(draft.probe, range(state.window.rows.count)), probe]
    vectors = np.zeros((len(probes), size))
    for vector, item in zip(vectors, probes, strict=True):
        weights = item.vector["body"] * item.idfs[: len(item.vector)]
        known = item.vector["slot"] >= 0
        vector[item.vector["slot"][known]] = weights[known] / np.linalg.norm(weights)
    return vectors[:-1], vectors[-1]


def nearest_member(members, vector):
    return (members @ vector).max()


def nearest_centroid(members, vector):
    return members.sum(axis=0) @ vector / np.linalg.norm(members.sum(axis=0))


@pytest.mark.parametrize(
    ("model", "similarity"),
    [(name, nearest_member) for name in ("single-link", "single-link-all")]
    + [(name, nearest_centroid) for name in ("incre-mean", "spk", "vmf-printed")],
)
def test_novelty_is_one_minus_the_best_cosine(model, similarity):
    detector = detector_for(model, threshold=0.6)
    first, *others = (document(words, day) for words, day in random_documents(0))
    topics = [detector.assign(first).topic_id]
    for item in others:
        filed, vector = unit_vectors(
            detector._engine.state, detector._engine.decide(prepare(item, Languages())).query.probe
        )
        cosines = {topic: similarity(filed[np.array(topics) == topic], vector) for topic in topics}
        answer = detector.assign(item)
        assert answer.candidates[0].topic_id == max(cosines, key=cosines.get)
        assert answer.novelty == pytest.approx(1 - max(cosines.values()), abs=1e-5)
        topics.append(answer.topic_id)
    assert 1 < len(set(topics)) <= 8


@pytest.mark.parametrize(
    ("model", "returns"), [("single-link", False), ("incre-mean", False), ("single-link-all", True)]
)
def test_only_single_link_all_looks_past_the_window(model, returns):
    detector = warm_up(detector_for(model))
    first = detector.assign(document(range(8)))
    later = warm_up(detector, days=400).assign(document(range(1, 9), days=400))
    assert (later.topic_id == first.topic_id) == returns


def test_single_link_forgets_a_lively_topics_old_documents():
    detector = warm_up(detector_for("single-link"))
    chain = [
        warm_up(detector, days=3 * step).assign(document(range(4 * step, 4 * step + 8), 3 * step)) for step in range(4)
    ]
    assert len({answer.topic_id for answer in chain}) == 1
    assert detector.match(document(range(4), days=9)).novelty == 1


@pytest.mark.parametrize(("dimensions", "kappa"), [(100, 1.0), (100, 80.0), (1000, 600.0), (1000, 20_000.0)])
def test_the_vmf_normaliser_is_the_bessel_one(dimensions, kappa):
    order = dimensions / 2 - 1
    exact = order * math.log(kappa) - dimensions / 2 * math.log(2 * math.pi) - math.log(ive(order, kappa)) - kappa
    assert log_normaliser(np.array([kappa]), dimensions)[0] == pytest.approx(exact, abs=0.005)


def test_the_estimated_kappa_gives_the_observed_spread():
    kappa = estimated_kappas(np.array([0.36]), 200)[0]
    assert ive(100, kappa) / ive(99, kappa) == pytest.approx(0.6, abs=0.001)


def test_the_vmf_posterior_by_hand():
    odds = 3 * math.exp(0.2) / math.exp(0.7)
    found = posteriors(np.array([0.2, 0.7]), np.array([3.0, 1.0]), np.ones(2), 50_000)
    assert found == pytest.approx([odds / (1 + odds), 1 / (1 + odds)])


@pytest.mark.parametrize("model", ["spk", "vmf", "vmf-printed", "dpm-printed", "lda"])
def test_the_nightly_iteration_returns_a_stray_document(model):
    detector, rng = detector_for(model, threshold=0.95), random.Random(0)
    for place in range(12):
        detector.assign(document(rng.sample(range(8) if place % 2 else range(20, 28), 6)))
    draft = Draft(detector._engine.state)
    right = draft.window.rows.used["topic"].tolist()
    assert right == [0, 1] * 6
    draft.move(np.array([4], np.int32), 1)
    MODELS[model].reassign(draft)
    assert draft.window.rows.used["topic"].tolist() == right
