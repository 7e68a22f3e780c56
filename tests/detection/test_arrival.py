"""A story in two pieces is merged as its next document arrives, and so announced once."""

from dataclasses import replace

from tests.support.engine import ServedDetector
from tests.support.news import stories, warm_up
from topicwire import StreamSettings
from topicwire.detection.effects.kinds import Filed, Split


def in_two_pieces(split_by_editor=False, **settings):
    """A confirmed topic, a piece of its story with one source, and a document that is nearest to that piece."""
    detector, [(*first, stray, last)] = warm_up(ServedDetector(StreamSettings(**settings)), count=30), stories(1, 8)
    [topic_id] = {detector.assign(document).topic_id for document in [*first, stray]}
    if split_by_editor:
        piece_id = detector.split(topic_id, [stray.id])
    else:
        detector.apply(Split(topic_id, piece_id := "piece", [stray.id], is_news=True))
    detector.engine.take_news()
    return detector, topic_id, piece_id, last.model_copy(update={"title": f"{stray.title} again", "source": "Another"})


def notices(detector):
    return [notice.type for notice in detector.engine.take_news().notices]


def test_two_pieces_are_merged_at_once_and_not_confirmed_again():
    detector, topic_id, piece_id, document = in_two_pieces()
    answer = detector.assign(document)
    assert notices(detector) == ["topic.merged"]
    assert answer.topic_id == answer.candidates[0].topic_id == topic_id
    assert piece_id not in [candidate.topic_id for candidate in answer.candidates]
    assert detector.topic(topic_id).document_count == 8


def test_a_stream_with_recluster_off_never_merges_by_itself():
    detector, _, piece_id, document = in_two_pieces(recluster=False)
    detector.assign(document)
    assert "topic.merged" not in notices(detector)
    assert detector.topic(piece_id)


def test_what_an_editor_parted_is_not_merged():
    detector, _, piece_id, document = in_two_pieces(split_by_editor=True)
    assert detector.topic(detector.assign(document).topic_id)
    assert "topic.merged" not in notices(detector)
    assert detector.topic(piece_id)


def test_a_story_that_a_confirmed_topic_had_hidden_is_announced_when_the_night_finds_it():
    detector, (older, later) = warm_up(ServedDetector(), count=30), stories(2, 6)
    [topic_id] = {detector.assign(document).topic_id for document in older}
    for document in later[:5]:
        [filed] = [
            effect
            for effect in detector.engine.decide(detector.prepared(document)).effects
            if isinstance(effect, Filed)
        ]
        detector.apply(replace(filed, topic_id=topic_id))
    split, confirmed = detector.recluster()
    assert split.data["document_ids"] == [document.id for document in later[:5]]
    assert (confirmed.type, confirmed.data["topic_id"]) == ("topic.confirmed", split.data["new_topic_id"])
