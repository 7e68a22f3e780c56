"""Tables of packed items, against plain dictionaries, and in a detector that packs all the time."""

import random
from copy import deepcopy

import pytest

from tests.support.engine import ServedDetector
from tests.support.news import invented_stream
from topicwire import Detector, Document, StreamSettings
from topicwire.detection.state.table import ById, Table
from topicwire.detection.state.topics import LATE, Topics, TopicState


def pack_at_once(monkeypatch):
    for kind in (Table, Topics):
        monkeypatch.setattr(kind, "IN_USE", 0)


@pytest.mark.parametrize("do_hashes_collide", [False, True])
def test_a_register_acts_as_a_dictionary_and_its_copy_stays_as_it_was(monkeypatch, do_hashes_collide):
    monkeypatch.setattr(Topics, "IN_USE", 3)
    if do_hashes_collide:
        monkeypatch.setattr("topicwire.detection.state.table._hash", len)
    draw, topics, plain, copies = random.Random(1), Topics(), {}, []
    for step in range(600):
        if (id := str(draw.randrange(150))) not in plain:
            assert id not in ById(topics)
            topics.add(topic := TopicState(id, topics.next_number, 0.0, 0.0))
            plain[id] = deepcopy(topic)
        elif draw.random() < 0.3:
            topics.free(plain.pop(id).number)
        else:
            for topic in (ById(topics)[id], plain[id]):
                topic.add(float(step), "a source")
                topic.has_late_documents ^= True
        topics.put_away()
        if step % 100 == 99:
            copies.append((deepcopy(topics), deepcopy(plain)))
            arrays, topics = dict(topics.as_arrays("topics")), Topics()
            topics.restore("topics", arrays)
    for table, expected in [*copies, (topics, plain)]:
        assert list(table.marked(LATE)) == [topic for topic in expected.values() if topic.has_late_documents]
        assert (len(table), list(ById(table).items())) == (len(expected), list(expected.items()))


def test_packing_changes_no_answer_and_no_news(monkeypatch):
    def run():
        detector, told = ServedDetector(StreamSettings(window_days=2, revive_days=2)), []
        for place, document in enumerate(invented_stream(seed=3, days=9, stories_a_day=8, most_documents=12)):
            told.append(answer := detector.assign(document))
            if (
                place % 20 == 0
                and len(ids := detector.state.document_ids(detector.state.topics_by_id[answer.topic_id])) > 2
            ):
                detector.split(answer.topic_id, ids[:1])
            if place % 9 == 0:
                told.append(detector.engine.take_news())
        return told, detector.save()

    expected = run()
    pack_at_once(monkeypatch)
    assert run() == expected


def test_a_long_article_is_kept_compressed_and_still_known():
    detector, article = Detector(), Document(id="1", title="Ferry aground", text="Tugs are on their way. " * 2000)
    detector.assign(article)
    assert len(saved := detector.save()) < len(article.text)
    assert Detector.load(saved).assign(article).outcome == "unchanged"
