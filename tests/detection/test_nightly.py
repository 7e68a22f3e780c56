import random
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest

from tests.support.engine import ServedDetector
from tests.support.news import at, invented_stream, stories, warm_up
from topicwire import Detector, Document, StreamSettings
from topicwire.detection.corrections import CorrectionError
from topicwire.detection.effects.kinds import Advanced, Merged, Moved, Split
from topicwire.detection.judges import Judges
from topicwire.detection.placements import Placements
from topicwire.detection.recluster.plan import plan_night
from topicwire.detection.scoring.weights import SHIPPED_WEIGHTS


@pytest.fixture
def filed():
    """A detector with two stories of six documents, their topic ids and their document ids."""
    detector, groups = warm_up(ServedDetector(), count=30), stories(2, 6)
    topics = [{detector.assign(document).topic_id for document in group} for group in groups]
    assert [len(ids) for ids in topics] == [1, 1]
    detector.engine.take_news()
    detector.engine.take_entry()
    return detector, [ids.pop() for ids in topics], [[document.id for document in group] for group in groups]


def night(detector):
    detector.engine.take_news()
    return [(notice.type, notice.data) for notice in detector.recluster()]


def test_a_story_in_two_pieces_is_merged_into_the_larger(filed):
    detector, (topic, _), (ids, _) = filed
    detector.apply(Split(topic, "piece", ids[:2]))
    assert night(detector) == [("topic.merged", {"topic_id": "piece", "merged_into": topic})]
    assert detector.topic(topic).document_count == 6
    assert night(detector) == []


def test_a_part_that_has_only_documents_from_before_the_window_stays(filed):
    detector, topics, _ = filed
    warm_up(detector, days := detector.state.settings.window_days + 2)
    night(detector)
    late = [one.model_copy(update={"published_at": at(days)}) for one in stories(2, 10)[0][6:]]
    detector.apply(Merged(list({*topics, *(detector.assign(document).topic_id for document in late)})))
    [topic] = [one for one in detector.state.topics.values() if one.documents > 1]

    def cut_off_a_signature(draft):
        signatures = [row for row in draft.window.rows_of(topic.number) if draft.state.members[row] is None]
        draft.move(np.array(signatures[1:]), draft.new_topic())

    model = SimpleNamespace(threshold=0.4, reassign=cut_off_a_signature)
    detector.apply(*plan_night(detector.state, model, Judges.of(SHIPPED_WEIGHTS)))
    assert detector.topic(topic.id).document_count >= 12


def test_two_stories_in_one_topic_are_split(filed):
    detector, topics, groups = filed
    detector.apply(Merged(topics))
    [(kind, data), (next_kind, announced)] = night(detector)
    assert kind == "topic.split"
    # The second story began after the topic was announced, so it is news.
    assert (next_kind, announced["topic_id"]) == ("topic.confirmed", data["new_topic_id"])
    assert (announced["storyline_id"], announced["is_follow_up"]) == (data["new_topic_id"], False)
    assert data["document_ids"] in groups
    assert data["new_topic_id"] not in topics
    assert detector.topic(data["new_topic_id"]).document_count == detector.topic(data["topic_id"]).document_count == 6


def test_a_stray_document_is_moved(filed):
    detector, (topic, other), (ids, _) = filed
    detector.apply(Moved(other, topic, ids[:1]))
    assert night(detector) == [
        ("documents.moved", {"topic_id": topic, "from_topic_id": other, "document_ids": ids[:1]})
    ]


def test_planning_changes_nothing_and_a_plan_applies_once(filed):
    detector, topics, _ = filed
    detector.apply(Merged(topics))
    before = detector.save()
    plan = detector.engine.plan_night()
    assert detector.save() == before
    detector.engine.take_news()
    for operation in plan + plan:
        detector.apply(operation)
    assert [notice.type for notice in detector.engine.take_news().notices] == ["topic.split", "topic.confirmed"]
    assert detector.engine.plan_night() == []


def test_a_split_that_a_merge_has_undone_does_not_bring_its_id_back(filed):
    detector, (topic, _), (ids, _) = filed
    detector.apply(split := Split(topic, "piece", ids[:2]), Merged([topic, "piece"]))
    assert detector.apply(split).notices == []


def test_editors_corrections_survive_the_night(filed):
    detector, topics, _ = filed
    survivor = detector.merge(*topics)
    assert night(detector) == []
    assert detector.topic(survivor).document_count == 12


def test_what_an_editor_parted_stays_apart_and_the_larger_part_keeps_the_id(filed):
    detector, (topic, _), (ids, _) = filed
    part = detector.split(topic, ids[:4])
    assert detector.engine.take_news().moves == dict.fromkeys(ids[4:], part)
    assert night(detector) == []


@pytest.mark.parametrize("chosen", [slice(0), slice(6), slice(5, 8)])
def test_a_split_of_nothing_everything_or_strangers_is_refused(filed, chosen):
    detector, (topic, _), (ids, others) = filed
    with pytest.raises(CorrectionError):
        detector.split(topic, (ids + others)[chosen])
    assert detector.engine.take_entry() == b""


def test_an_erased_document_leaves_no_word_behind():
    detector = warm_up(ServedDetector())
    secret = Document(title="Ferry aground off Skarvik with Quillfeather aboard", published_at=at())
    other = Document(title="Ferry aground off Skarvik in fog", published_at=at(hours=2))
    topic = detector.assign(secret).topic_id
    assert detector.assign(other).topic_id == topic
    assert b"Quillfeather" in detector.save()
    detector.engine.take_entry()
    assert list(detector.erase(secret, topic, at()).topics) == [topic]
    assert b"Quillfeather" not in detector.save() + detector.engine.take_entry()
    assert [(t.document_count, t.headline, t.first_seen) for t in [detector.topic(topic)]] == [
        (1, other.title, at(hours=2))
    ]
    changes = detector.erase(other, topic, at(hours=2))
    assert [(t.documents, t.label, t.status) for t in changes.topics.values()] == [(0, "", "archived")]
    assert b"Skarvik" not in detector.save()


@pytest.mark.parametrize("seed", range(4))
def test_events_totals_and_rows_agree_whatever_the_night_does(seed):
    """Noisy documents at a strict threshold give merges, splits and moves."""
    rng, documents = random.Random(seed), invented_stream(seed, days=16, most_documents=12)
    for document, other in zip(documents[::3], documents[1::3], strict=False):
        document.text += " " + " ".join(rng.sample(other.text.split(), 30))
    notices, placements = [], Placements()
    detector = Detector(StreamSettings(threshold=0.02 if seed % 2 else 0.97), on_notice=notices.append)
    answers = [detector.assign(document) for document in documents]
    for answer in answers:
        placements.record(answer)
    for notice in notices:
        placements.follow(notice)
    kinds = Counter(notice.type for notice in notices)
    assert kinds["topic.merged"] + kinds["topic.split"] + kinds["documents.moved"] > 0
    assert kinds["topic.created"] == sum(answer.is_new for answer in answers)
    state = detector._engine.state
    sizes = Counter(placements.current_topic_id(document.id) for document in documents)
    assert sizes == {story.id: story.documents for story in state.topics.values()}
    for document_id, row in state.rows_by_id.items():
        assert state.topic_of(row).id == placements.current_topic_id(document_id)
    for story in state.topics.values():
        folded = state.window.rows.array["folded"][state.window.rows_of(story.number)]
        assert np.maximum(folded, 1).sum() == story.documents == sum(story.hours.values())


def test_bursts_rank_todays_word_over_steady_and_past_ones():
    detector = Detector()
    for day, burst in enumerate(["calm", "earthquake", "calm", "calm", "hurricane Friday"]):
        for number in range(16):
            title = f"weather {burst if number > 5 else 'calm'} {100 * day + number}"
            detector.assign(Document(title=title, published_at=at(day)))
    [burst] = detector.bursts()
    assert (burst.word, burst.documents) == ("hurricane", 10)
    assert [use.count for use in burst.trajectory] == [0, 0, 0, 0, 10]
    assert burst.trajectory[-1].date == at(4).date()


@pytest.mark.parametrize("is_next_day", [False, True])
def test_old_news_that_comes_late_is_no_burst_and_hides_none(is_next_day):
    detector = Detector()
    for day in range(5):
        for number in range(16):
            title = f"weather {'hurricane' if day == 4 and number > 5 else 'calm'} {100 * day + number}"
            detector.assign(Document(title=title, published_at=at(day)))
    for number in range(200):
        detector.assign(Document(title=f"Villagers flee Skarvik landslide {1000 + number}", published_at=at(1)))
    for number in range(5 * is_next_day):
        detector.assign(Document(title=f"weather calm {500 + number}", published_at=at(5)))
    [burst] = detector.bursts()
    assert (burst.word, burst.documents) == ("hurricane", 10)
    assert (burst.trajectory[-1].date, burst.trajectory[-1].share) == (at(4).date(), 10 / 16)


@pytest.mark.parametrize("meanwhile", ["old news", "a day of old news", "updates"])
def test_old_news_and_updates_change_no_later_days_bursts(meanwhile):
    def post_day(detector, day, word="calm"):
        for number in range(30):
            title = f"weather {word if number > 10 else 'calm'} {100 * day + number}"
            detector.assign(Document(id=f"{day}-{number}", title=title, published_at=at(day)))

    plain, disturbed = Detector(), Detector()
    for detector in (plain, disturbed):
        for day in range(4):
            post_day(detector, day)
        detector.assign(Document(id="last", title="weather calm", published_at=at(3)))
    if meanwhile == "a day of old news":
        for detector in (plain, disturbed):
            detector._engine.apply([Advanced(at(4).timestamp())])
    for number in range(200 * (meanwhile != "updates")):
        disturbed.assign(Document(title=f"Villagers flee landslide {1000 + number}", published_at=at(0)))
    for detector in (plain, disturbed):
        post_day(detector, 5, "landslide")
    for number in range(30 * (meanwhile == "updates")):
        disturbed.assign(Document(id=f"3-{number}", title=f"weather calm {300 + number}", text="Gales are due."))
    assert [burst.word for burst in plain.bursts()] == ["landslide"]
    assert [(one.word, one.trajectory) for one in disturbed.bursts()] == [("landslide", plain.bursts()[0].trajectory)]


def test_a_young_stream_has_no_bursts_from_chance_or_from_one_articles_copies():
    detector = Detector()
    text = "Luckily, the interior of the storage device stayed dry, and the owner could read all of her files again."
    for day in range(2):
        for number in range(40):
            title = f"{'harbour' if number < 1 + 2 * day else 'weather'} report {100 * day + number}"
            detector.assign(Document(title=title, published_at=at(day)))
    assert detector.bursts() == []
    for number in range(12):
        detector.assign(Document(title="Drive survives flood", text=text, source=f"s{number}", published_at=at(1)))
    assert detector.bursts() == []
