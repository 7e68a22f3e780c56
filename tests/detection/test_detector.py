import io
from datetime import UTC, datetime

import numpy as np
import pytest

from tests.support.engine import ServedDetector
from tests.support.news import at, invented_stream, warm_up
from topicwire import Detector, Document, StreamSettings
from topicwire.detection.effects.kinds import Configured
from topicwire.detection.models.choice import FALLBACK_DOCUMENTS
from topicwire.detection.scoring.features import DOCUMENT_FEATURES
from topicwire.detection.scoring.weights import SHIPPED_WEIGHTS
from topicwire.domain.receipt import IdConflict

FERRY = Document(title="Ferry runs aground off Skarvik", published_at=at(), source="Coastal Post")
FOLLOW_UP = Document(
    title="Skarvik ferry aground, passengers safe", published_at=at(), url="https://www.wire.example/1"
)


def test_a_story_is_announced_once_and_confirmed_by_its_second_source():
    notices = []
    detector = Detector(on_notice=notices.append)
    first = detector.assign(FERRY)
    again = detector.assign(Document(title="Tugs reach ferry aground off Skarvik", source="coastal post"))
    assert [notice.type for notice in notices] == ["topic.created"]
    second = detector.assign(FOLLOW_UP)
    assert (first.is_new, first.novelty, first.label) == (True, 1.0, FERRY.title)
    assert again.topic_id == second.topic_id == first.topic_id
    assert [notice.type for notice in notices] == ["topic.created", "topic.confirmed"]
    topic = detector.topic(first.topic_id)
    assert (topic.document_count, topic.source_count, topic.trend) == (3, 2, pytest.approx(3))
    assert [(item.start, item.count) for item in topic.timeline] == [(at(), 3)]
    assert set(topic.keywords[:3]) == {"Skarvik", "aground", "ferry"}


def test_the_same_id_gets_its_first_answer():
    detector = Detector()
    assert detector.assign(FERRY) == detector.assign(FERRY)
    assert detector.topics()[0].document_count == 1


def test_no_words_means_no_topic():
    notices = []
    answer = Detector(on_notice=notices.append).assign(Document(title="The… and 🎉"))
    assert (answer.topic_id, answer.is_new, answer.warnings[0].code, notices) == (None, False, "no_words", [])


def test_half_an_emoji_is_no_obstacle():
    cut = Document(title="Ferry aground \ud83d", text="Tugs are coming \ud83d", source="Post \ud83d")
    detector = Detector()
    assert detector.assign(cut).is_new
    assert Detector.load(detector.save()).topics()[0].headline == "Ferry aground \ufffd"


def test_match_names_the_shared_words():
    detector = warm_up(Detector())
    topic_id = detector.assign(FERRY).topic_id
    match = detector.match(FOLLOW_UP)
    assert match.topic_id == topic_id
    assert {word.word for word in match.words} == {"Skarvik", "aground", "ferry"}
    assert sum(word.weight for word in match.words) == pytest.approx(1)


@pytest.mark.parametrize(("fallback", "decider"), [("single-link", "single-link"), ("vmf", "vmf"), ("none", "dpm")])
def test_the_fallback_decides_a_streams_first_documents(fallback, decider):
    detector = Detector(StreamSettings(fallback=fallback))
    answers = [detector.assign(document) for document in [FERRY, FOLLOW_UP, *invented_stream()[:6]]]
    assert [answer.model for answer in answers] == [decider] * FALLBACK_DOCUMENTS + ["dpm"] * 3
    assert answers[1].topic_id == answers[0].topic_id


@pytest.mark.parametrize(("fallback", "decider"), [("single-link", "single-link"), ("vmf", "vmf"), ("none", "dpm")])
def test_the_fallback_decides_when_no_word_discriminates(fallback, decider):
    detector = Detector(StreamSettings(fallback=fallback))
    for number in range(70):
        detector.assign(Document(title=f"Harbour bulletin {1000 + number}"))
    assert detector.assign(Document(title="Harbour bulletin")).model == decider
    assert detector.assign(Document(title="Harbour bulletin: Skarvik closed")).model == "dpm"


@pytest.mark.parametrize(("statistic", "signal"), [("burst", "burst"), ("recent", "lift"), ("mass", "posterior")])
def test_the_posterior_and_bursts_each_change_an_answer(statistic, signal):
    """Two streams alike in all but one statistic of two words disagree, at a threshold between their novelties."""
    trawler = Document(title="Trawler aground off Skarvik", text=" ".join(invented_stream(1)[0].text.split()[:20]))

    def decision(value, threshold=None):
        detector = warm_up(ServedDetector(StreamSettings(threshold=threshold)), count=60)
        detector.assign(FERRY.model_copy(update={"text": " ".join(invented_stream()[0].text.split()[:20])}))
        vocabulary = detector.state.vocabulary
        keys = [key for key, word in vocabulary.forms.items() if word in ("aground", "Skarvik")]
        vocabulary.statistics.used[statistic][np.isin(vocabulary.statistics.used["key"], keys)] = value
        return detector.engine.decide(detector.prepared(trawler))

    (low, sure), (high, unsure) = sorted((decision(value).assignment.novelty, value) for value in (0.0, 1.0))
    assert high - low > 1e-3
    assert [decision(value, (low + high) / 2).assignment.is_new for value in (sure, unsure)] == [False, True]
    # That signal does it by itself, and not only through others that the statistic moves.
    features, column = decision(0.0).verdict.features, DOCUMENT_FEATURES.index(signal)
    changed = features.copy()
    changed[:, column] = decision(1.0).verdict.features[:, column]
    assert abs(SHIPPED_WEIGHTS.documents.scores(changed) - SHIPPED_WEIGHTS.documents.scores(features)).max() > 1e-3


def test_a_journal_rebuilds_the_detector_exactly():
    leader, follower = ServedDetector(), ServedDetector()
    for place, document in enumerate(invented_stream(days=14)):
        leader.assign(document)
        if place == 20:
            leader.revise(document.model_copy(update={"title": "A corrected title"}))
            leader.apply(Configured(StreamSettings(window_days=3).model_dump()))
        if place % 7 == 0:
            follower.engine.replay(leader.engine.take_entry())
    follower.engine.replay(leader.engine.take_entry())
    assert follower.save() == leader.save()
    assert follower.engine.take_news().notices == []


def test_a_newer_or_damaged_save_is_refused(monkeypatch):
    with pytest.raises(ValueError, match="damaged"):
        Detector.load(Detector().save()[:-40])
    with monkeypatch.context() as patch:
        patch.setattr("topicwire.detection.snapshot.FORMAT_VERSION", 99)
        newer = Detector().save()
    with pytest.raises(ValueError, match="format 99; upgrade"):
        Detector.load(newer)


def test_a_save_with_other_records_is_refused():
    arrays, changed = dict(np.load(io.BytesIO(Detector().save()))), io.BytesIO()
    np.savez(changed, **arrays | {"rows": arrays["entries"]})
    with pytest.raises(ValueError, match="not those of format"):
        Detector.load(changed.getvalue())


def test_a_document_does_not_drop_a_part_that_is_given_under_a_files_name():
    with pytest.raises(ValueError, match="no field 'body': call it 'text'"):
        Document(title="Ferry aground", body="Tugs are coming.")
    assert Document(title="Ferry aground", text="Tugs are coming.", summary="Tugs.", desk="sea").text


def test_time_passes_for_a_detector_that_gets_no_dates():
    detector, before = Detector(), datetime.now(UTC)
    for title in ("Ferry runs aground off Skarvik", "Bakers strike in Lindau"):
        topic = detector.topic(detector.assign(Document(title=title)).topic_id)
        assert before <= topic.first_seen <= datetime.now(UTC)


@pytest.mark.parametrize("size", [1, 7, 1000])
def test_batches_of_any_size_get_the_answers_of_single_documents(size):
    documents, single, batched = list(invented_stream(days=9)), Detector(), Detector()
    answers = [batched.assign_many(documents[start : start + size]) for start in range(0, len(documents), size)]
    assert [answer for batch in answers for answer in batch] == [single.assign(document) for document in documents]
    assert batched.topics() == single.topics()


def test_a_batch_is_assigned_oldest_first_and_an_error_stops_no_other_document():
    titles = ["Skarvik ferry aground, all passengers safe", "Ferry runs aground off Skarvik"]
    later, first = (Document(id=title, title=title, published_at=at(1 - n)) for n, title in enumerate(titles))
    detector = Detector()
    detector.assign(Document(id="taken", title="Bakers strike in Lindau", published_at=at(0)))
    other = Document(id="taken", title="Comet outshines Venus tonight", published_at=at(0.5))
    answers = detector.assign_many([later, other, first])
    assert (answers[0].is_new, type(answers[1]), answers[2].is_new) == (False, IdConflict, True)
