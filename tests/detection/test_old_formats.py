"""Streams that older releases stored: with the setting `granularity`, before storylines, and in pairs of characters.

`cases/saved-by-0.1.0.npz` is `Detector.save()` of that release. It has five invented articles, whose ids are languages.
"""

import io
from dataclasses import asdict
from pathlib import Path

import numpy as np
import orjson
import pytest

from tests.support.engine import ServedDetector
from tests.support.news import at, invented_stream, stories, warm_up
from tests.support.weights import old_weights_file
from topicwire import Detector, Document, StreamSettings
from topicwire.detection.effects.kinds import Configured, Merged, Split, Tuned
from topicwire.detection.journal import decode_effects
from topicwire.detection.snapshot import load_state

DOCUMENTS = invented_stream(days=2, most_documents=12)
SAVED = (Path(__file__).parent / "cases" / "saved-by-0.1.0.npz").read_bytes()


def one_wide_topic(granularity):
    """Several stories in one topic, as a broad stream had them."""
    detector = ServedDetector()
    for document in DOCUMENTS[:-1]:
        detector.assign(document)
    detector.apply(Merged(list(detector.state.topics_by_id)))
    detector.state.was_broad = granularity == "broad"
    return detector, detector.save()


@pytest.mark.parametrize("granularity", ["broad", "event"])
def test_an_old_snapshot_tells_whether_its_stream_was_broad(granularity):
    with np.load(io.BytesIO(SAVED)) as archive:
        details = orjson.loads(archive["details"].tobytes())
        details["settings"]["granularity"] = granularity
        np.savez(saved := io.BytesIO(), **dict(archive) | {"details": np.frombuffer(orjson.dumps(details), np.uint8)})
    assert load_state(saved.getvalue()).was_broad == (granularity == "broad")


@pytest.mark.parametrize("granularity", ["broad", "event"])
@pytest.mark.parametrize("stored_as", ["snapshot", "journal"])
def test_nights_leave_a_broad_streams_topics_whole(granularity, stored_as):
    detector, saved = one_wide_topic(granularity)
    if stored_as == "journal":
        detector.state.was_broad = False
        settings = StreamSettings().model_dump()
        detector.apply(Configured(settings | {"granularity": granularity}), Configured(settings))
        saved = detector.save()
    upgraded = Detector.load(saved)
    upgraded.recluster()
    upgraded.assign(DOCUMENTS[-1])
    upgraded.recluster()
    is_whole = max(topic.document_count for topic in upgraded.topics()) >= len(DOCUMENTS) - 1
    assert is_whole == (granularity == "broad")


def test_a_broad_stream_opens_whole_and_takes_new_documents():
    before, saved = one_wide_topic("broad")
    upgraded, (_, story) = Detector.load(saved), stories(2, 3)
    (wide,) = upgraded.topics()
    assert [wide] == before.topics()
    last = DOCUMENTS[-2]
    again = upgraded.assign(last.model_copy(update={"id": "again", "source": "Another"}))
    (new_id,) = {upgraded.assign(one.model_copy(update={"published_at": last.published_at})).topic_id for one in story}
    upgraded = Detector.load(upgraded.save())
    upgraded.recluster()
    assert again.topic_id == wide.id
    assert {topic.id: topic.document_count for topic in upgraded.topics()} == {wide.id: len(DOCUMENTS), new_id: 3}


@pytest.mark.parametrize(("granularity", "is_kept"), [("event", True), ("broad", False)])
def test_only_weights_for_events_are_kept(granularity, is_kept):
    detector = ServedDetector()
    detector.apply(Tuned(orjson.loads(old_weights_file(0, granularity))))
    assert (detector.state.tuned is not None) == is_kept


def test_an_old_split_replays_with_the_part_in_its_own_storyline():
    detector, _ = one_wide_topic("event")
    (topic_id,) = detector.state.topics_by_id
    values = asdict(Split(topic_id, "part", [DOCUMENTS[0].id]))
    del values["keeps_storyline"]
    detector.apply(*decode_effects(orjson.dumps([["Split", values]])))
    assert detector.topic("part").storyline_id == "part"


def test_the_setting_is_refused_with_a_pointer_to_storylines():
    with pytest.raises(ValueError, match=r"(?s)granularity.*storylines"):
        StreamSettings(granularity="broad")


def test_a_save_of_format_1_opens_whole_and_its_story_goes_on():
    detector = Detector.load(Detector.load(SAVED).save())
    topics = {topic.headline: topic.id for topic in detector.topics()}
    text = "The Nordby glassworks is to shut its furnaces in June, the union says."
    answer = detector.assign(Document(title="Nordby glassworks will close in June", text=text, published_at=at(0.1)))
    assert len(topics) == 5
    assert answer.topic_id == topics["Nordby glassworks to close"]


def test_a_journal_of_format_2_replays_with_the_field_that_is_gone():
    writer, reader = ServedDetector(), ServedDetector()
    writer.assign(DOCUMENTS[0])
    entry = writer.engine.take_entry()
    reader.engine.replay(older := entry.replace(b'"is_late":', b'"in_pairs":false,"is_late":'))
    assert older != entry
    assert reader.save() == writer.save()


@pytest.mark.parametrize("is_in_window", [True, False])
def test_an_erased_document_of_format_1_leaves_none_of_its_pairs(is_in_window):
    detector = ServedDetector()
    state = detector.state = detector.engine.state = load_state(SAVED)
    title, text = "スカルビク沖でフェリーが座礁", "フェリー「ハブリス」がスカルビク沖で座礁し、乗客は救助されました。"
    topic_id = state.topic_of(state.rows_by_id["ja"]).id
    if not is_in_window:
        warm_up(detector, days=10)

    def pairs_left():
        return [form for form in state.vocabulary.forms.values() if form in title + text]

    assert pairs_left() and ("ja" in state.rows_by_id) == is_in_window
    detector.erase(Document(id="ja", title=title, text=text, language="ja", published_at=at(0)), topic_id, at(0))
    assert not pairs_left()
