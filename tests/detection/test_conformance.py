"""What every online model must do."""

from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.engine import ServedDetector
from tests.support.news import at, invented_stream, warm_up
from topicwire import Assignment, Detector, Document, StreamSettings
from topicwire.detection.models.choice import MODELS
from topicwire.detection.placements import Placements
from topicwire.domain.settings import ModelName
from topicwire.evaluation.scores import bcubed_f1

STREAM = invented_stream()
WORDS = ["ferry", "aground", "Skarvik", "harbour", "strike", "vote", "storm", "Tromvik", "1204", "the", "渡轮", "🎉"]
phrases = st.lists(st.sampled_from(WORDS), min_size=1, max_size=12).map(" ".join)
moments = st.none() | st.floats(-20, 20).map(at)


@pytest.fixture(params=get_args(ModelName), scope="module")
def model(request):
    return request.param


def detector_for(model, on_notice=None, **choices):
    return Detector(StreamSettings(model=model, **choices), on_notice=on_notice)


def answers(detector, documents):
    return [detector.assign(document) for document in documents]


def test_every_name_has_a_model():
    assert set(MODELS) == set(get_args(ModelName))


def test_only_the_baselines_have_no_nightly_step():
    baselines = {name for name, model in MODELS.items() if model.reassign is None}
    assert baselines == {"single-link", "single-link-all", "incre-mean"}


def test_plain_stories_are_found(model):
    truth, found = [item.metadata for item in STREAM], answers(detector_for(model), STREAM)
    # As printed, DPM's size prior has no threshold that suits both a stream's first day and its last.
    least = bcubed_f1(truth, range(len(truth))) + 0.05 if model == "dpm-printed" else 0.9
    assert bcubed_f1(truth, [answer.topic_id for answer in found]) > least
    assert found[-1].model == model


def test_save_load_and_continue_equals_an_unbroken_run(model):
    heard, heard_after_breaks = [], []
    unbroken, broken = detector_for(model, heard.append), detector_for(model, heard_after_breaks.append)
    for place, document in enumerate(STREAM):
        if place % 23 == 0:
            broken = Detector.load(broken.save(), on_notice=heard_after_breaks.append)
        assert broken.assign(document) == unbroken.assign(document)
    assert heard_after_breaks == heard
    assert broken.save() == unbroken.save()


def test_a_journal_rebuilds_the_detector(model):
    leader, follower = (ServedDetector(StreamSettings(model=model)) for _ in range(2))
    answers(leader, STREAM)
    follower.engine.replay(leader.engine.take_entry())
    assert follower.save() == leader.save()


def test_match_foretells_the_answer_and_changes_nothing(model):
    asked, left_alone = detector_for(model), detector_for(model)
    for document, other in zip(STREAM, reversed(STREAM), strict=True):
        asked.match(other)
        match, answer = asked.match(document), asked.assign(document)
        assert (match.topic_id, match.novelty, match.candidates) == (answer.topic_id, answer.novelty, answer.candidates)
        assert answer == left_alone.assign(document)
    assert asked.save() == left_alone.save()


@pytest.mark.parametrize("threshold", [0.0, 0.3, 0.6, 0.95])
def test_a_topic_starts_exactly_when_novelty_exceeds_the_threshold(model, threshold):
    found = answers(detector_for(model, threshold=threshold), STREAM)
    assert [answer.is_new for answer in found] == [answer.novelty > threshold for answer in found]


def test_later_documents_do_not_change_earlier_answers(model):
    half = len(STREAM) // 2
    assert answers(detector_for(model), STREAM[:half]) == answers(detector_for(model), STREAM)[:half]


def test_a_second_reclustering_changes_nothing(model):
    # With this threshold stories break into pieces, which leaves the first one work to do.
    detector = detector_for(model, threshold=0.45)
    answers(detector, STREAM)
    detector.recluster()
    settled = detector.topics()
    assert detector.recluster() == []
    assert detector.topics() == settled


def test_a_quiet_topic_is_archived(model):
    detector = warm_up(detector_for(model))
    ferry = detector.assign(Document(title="Ferry runs aground off Skarvik", published_at=at())).topic_id
    assert warm_up(detector, days=6).topic(ferry).status == "active"
    assert warm_up(detector, days=8).topic(ferry).status == "archived"


def test_memory_levels_off(model, monkeypatch):
    monkeypatch.setattr("topicwire.detection.state.vocabulary._MEMORY_DOCUMENTS", 100)
    detector, sizes = detector_for(model, window_days=2, revive_days=3), []
    for place, document in enumerate(invented_stream(days=160, stories_a_day=2)):
        detector.assign(document)
        if place % 30 == 0:
            sizes.append(len(detector.save()))
    quarter = len(sizes) // 4
    growth = sum(sizes[-quarter:]) / sum(sizes[quarter : 2 * quarter])
    assert growth > 1.8 if model == "single-link-all" else growth < 1.2


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(phrases, st.just("") | phrases, moments), max_size=40), st.none() | st.floats(0, 1))
def test_any_stream_gets_sound_answers(model, items, threshold):
    placements, topics = Placements(), set()
    detector = detector_for(model, placements.follow, threshold=threshold)
    for place, (title, text, moment) in enumerate(items):
        answer = detector.assign(Document(id=str(place), title=title, text=text, published_at=moment))
        placements.record(answer)
        check_sound(answer)
        assert not (answer.is_new and answer.topic_id in topics)
        topics.add(answer.topic_id)
    detector.recluster()
    for topic in detector.topics():
        assert topic.document_count == sum(placements.current_topic_id(str(at)) == topic.id for at in range(len(items)))


def check_sound(answer: Assignment):
    chances = [candidate.probability for candidate in answer.candidates]
    assert 0 <= answer.novelty <= 1
    assert chances == sorted(chances, reverse=True)
    assert all(chance >= 0 for chance in chances)
    assert sum(chances) <= 1 + 1e-9
    assert answer.is_new or answer.topic_id is None or answer.topic_id == answer.candidates[0].topic_id
