"""Streams that were stored with the setting `granularity`, and before storylines."""

import io
from dataclasses import asdict

import numpy as np
import orjson
import pytest

from tests.support.engine import ServedDetector
from tests.support.news import invented_stream
from tests.support.weights import old_weights_file
from topicwire import Detector, StreamSettings
from topicwire.detection.effects.kinds import Configured, Merged, Split, Tuned
from topicwire.detection.journal import decode_effects

DOCUMENTS = invented_stream(days=2, most_documents=12)


def one_wide_topic(granularity):
    """Several stories in one topic, as a broad stream had them."""
    detector = ServedDetector()
    for document in DOCUMENTS[:-1]:
        detector.assign(document)
    detector.apply(Merged(list(detector.state.topics_by_id)))
    with np.load(io.BytesIO(detector.save())) as archive:
        details = orjson.loads(archive["details"].tobytes())
        del details["storylines"], details["was_broad"]
        details["settings"]["granularity"] = granularity
        np.savez(saved := io.BytesIO(), **dict(archive) | {"details": np.frombuffer(orjson.dumps(details), np.uint8)})
    return detector, saved.getvalue()


@pytest.mark.parametrize("granularity", ["broad", "event"])
@pytest.mark.parametrize("stored_as", ["snapshot", "journal"])
def test_nights_leave_a_broad_streams_topics_whole(granularity, stored_as):
    detector, saved = one_wide_topic(granularity)
    if stored_as == "journal":
        settings = StreamSettings().model_dump()
        detector.apply(Configured(settings | {"granularity": granularity}), Configured(settings))
        saved = detector.save()
    upgraded = Detector.load(saved)
    upgraded.recluster()
    upgraded.assign(DOCUMENTS[-1])
    upgraded.recluster()
    is_whole = max(topic.document_count for topic in upgraded.topics()) >= len(DOCUMENTS) - 1
    assert is_whole == (granularity == "broad")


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
