"""Embeddings in the engine, with vectors that the tests give."""

import math
from datetime import timedelta

import numpy as np
import pytest

from tests.support.engine import ServedDetector
from tests.support.meanings import direction, story_of, translated_records
from tests.support.wire import START, invented_records
from topicwire import Detector, Document, StreamSettings
from topicwire.detection.journal import JournalledEngine
from topicwire.detection.snapshot import load_state, save_state
from topicwire.detection.state.stream import StreamState
from topicwire.evaluation.scores import bcubed_f1
from topicwire.text.embedding import packed

GIVEN = StreamSettings(encoder="given")


class Served(ServedDetector):
    def prepared(self, document):
        self._embed = self._load_encoder()
        return self._prepare(document)


def assigned(detector, records):
    return [detector.assign(Document(**record)) for record in records]


def pass_days(detector):
    for hours in range(12, 73, 4):
        detector.assign(Document(title=f"Zeppelin{hours} museum", published_at=START + timedelta(hours=hours)))


def f1(answers):
    return bcubed_f1([story_of(answer.id) for answer in answers], [answer.topic_id for answer in answers])


@pytest.mark.parametrize("common", [0, 3])
def test_translations_are_one_story_wherever_the_encoders_cosines_lie(common):
    records = translated_records(40, common=common)
    assert f1(assigned(Detector(), records)) == pytest.approx(0.5)
    assert f1(assigned(Detector(GIVEN), records)) > 0.95


def test_random_vectors_are_soon_ignored():
    records = [record | {"embedding": direction(record["id"]).tolist()} for record in invented_records(150)]
    with_vectors, by_words = (assigned(Detector(settings), records) for settings in (GIVEN, None))
    assert [answer.topic_id for answer in with_vectors[50:]] == [answer.topic_id for answer in by_words[50:]]


def test_a_stream_without_an_encoder_does_not_use_the_field():
    records = invented_records(20)
    assert assigned(Detector(), [record | {"embedding": [1, 2]} for record in records]) == assigned(Detector(), records)


@pytest.mark.parametrize("given", ["?", ["1", "2"], [True, False], [1, None], [1, float("nan")], [[1, 2]], {"x": 1}])
def test_an_embedding_that_is_no_list_of_numbers_is_refused_whatever_the_encoder(given):
    with pytest.raises(ValueError, match="expected a list of numbers"):
        Document(title="Ferry aground", embedding=given)


@pytest.mark.parametrize("kind", [np.float16, np.float32, np.int8])
def test_an_embedding_may_be_an_array(kind):
    assert Document(title="Ferry aground", embedding=np.array([1, -2], kind)).embedding == [1, -2]


@pytest.mark.parametrize(
    "numbers", [[1.0, 2.0], [math.nan] * 96, [math.inf] * 96, [0] * 96, [], "1,2", ["1"] * 96, [[1], 2], [10**400] * 96]
)
def test_a_bad_vector_is_refused_and_changes_nothing(numbers):
    detector = Detector(GIVEN)
    assigned(detector, translated_records(3))
    topics = detector.topics()
    with pytest.raises(ValueError, match=r"(?m)^embedding\b"):
        detector.assign(Document(title="Ferry aground", embedding=numbers))
    assert detector.topics() == topics


def test_a_saved_detector_and_a_replayed_journal_go_on_exactly():
    # Documents leave the window on the way, and their rows are freed.
    settings, records = GIVEN.model_copy(update={"window_days": 1}), translated_records(40, minutes_apart=90)
    whole, restarted, served = Detector(settings), Detector(settings), Served(settings)
    for record in records:
        restarted = Detector.load(restarted.save())
        assert assigned(restarted, [record]) == assigned(whole, [record])
    assigned(served, records)
    follower = JournalledEngine(StreamState(settings))
    follower.replay(served.engine.take_entry())
    for engine in (follower, JournalledEngine(load_state(save_state(served.state)))):
        assert np.array_equal(engine.state.embeddings.offsets, served.state.embeddings.offsets)


def test_an_archived_story_comes_back_in_another_language():
    detector, records = Detector(GIVEN.model_copy(update={"window_days": 1})), translated_records(20)
    topics = {answer.id: answer.topic_id for answer in assigned(detector, records[:-1])}
    pass_days(detector)
    assert detector.topic(topics["19-en"]).status == "archived"
    late = detector.assign(Document(**records[-1] | {"published_at": START + timedelta(days=3)}))
    assert late.candidates[0].topic_id == topics["19-en"]


@pytest.mark.parametrize("has_left_the_window", [False, True])
def test_erasure_takes_the_vector_the_headline_and_the_language(has_left_the_window):
    detector, records = Served(GIVEN.model_copy(update={"window_days": 1})), translated_records(20)
    topic_id = {answer.id: answer.topic_id for answer in assigned(detector, records)}["12-de"]
    document = Document(**next(record for record in records if record["id"] == "12-de"))
    if has_left_the_window:
        pass_days(detector)

    def rows():
        return detector.state.window.rows_of(detector.state.topics_by_id[topic_id].number)

    assert detector.topic(topic_id).headlines["de"].text == document.title
    assert detector.state.embeddings.vectors[rows()].any()
    detector.erase(document, topic_id, document.published_at)
    saved, topic = save_state(detector.state), detector.topic(topic_id)
    assert packed(document.embedding).tobytes() not in saved
    assert document.title.encode() not in saved
    assert [(one.language, one.count) for one in topic.languages] == [("en", 1), ("es", 1)]
    # The mean of past documents holds a part of the erased one, so it goes too.
    assert detector.state.embeddings.vectors[rows()].any() != has_left_the_window
    assert np.array_equal(load_state(saved).embeddings.offsets, detector.state.embeddings.offsets)


def test_an_update_replaces_the_vector():
    detector, records = Detector(GIVEN), translated_records(10)
    assigned(detector, records)
    new = direction("new").tolist()
    detector.assign(Document(**records[5] | {"title": "Corrected headline", "embedding": new}), replace=True)
    assert packed(new).tobytes() in detector.save()
    assert packed(records[5]["embedding"]).tobytes() not in detector.save()


def test_languages_follow_an_editors_merge_and_split():
    detector = Served()
    first, second, third = assigned(detector, translated_records(1))
    topic_id = detector.merge(detector.merge(first.topic_id, second.topic_id), third.topic_id)
    assert set(detector.topic(topic_id).headlines) == {"en", "de", "es"}
    part = detector.topic(detector.split(topic_id, ["0-de"]))
    assert [(one.language, one.count) for one in part.languages] == [("de", 1)]
    assert [one.language for one in detector.topic(topic_id).languages] == ["en", "es"]
    assert set(detector.topic(topic_id).headlines) == {"en", "es"}
