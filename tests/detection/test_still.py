from typing import get_args

import pytest

from tests.support.engine import ServedDetector
from tests.support.news import invented_stream
from topicwire import StreamSettings
from topicwire.detection.effects.kinds import Merged
from topicwire.detection.engine import Engine
from topicwire.detection.models.choice import MODELS
from topicwire.detection.snapshot import load_state, save_state
from topicwire.detection.still import still_of, still_to_save
from topicwire.domain.settings import ModelName


@pytest.mark.parametrize("model", [name for name in get_args(ModelName) if MODELS[name].reassign])
def test_a_still_gives_the_plan_and_the_snapshot_of_its_moment_whatever_happens_next(model, monkeypatch):
    detector = ServedDetector(StreamSettings(model=model, window_days=3))
    documents = invented_stream(seed=3, days=9, stories_a_day=12, most_documents=12)
    first, later = documents[: len(documents) // 4], documents[len(documents) // 4 :]
    for document in first:
        detector.assign(document)
    state = detector.state
    large = sorted(state.topics.values(), key=lambda topic: -topic.documents)
    detector.apply(Merged([large[0].id, large[1].id]))
    part = detector.split(large[2].id, state.document_ids(large[2])[:2])
    still, whole, saved = still_of(state), still_to_save(state), save_state(state)

    detector.merge(part, large[2].id)
    detector.erase(first[-1], state.topic_of(state.rows_by_id[first[-1].id]).id, first[-1].published_at)
    detector.recluster()
    monkeypatch.setattr("topicwire.detection.state.vocabulary._MEMORY_DOCUMENTS", len(first) + 5)
    for document in later:
        detector.assign(document)

    plan = Engine(still).plan_night()
    assert len(plan) > 1
    assert save_state(whole) == saved
    assert plan == Engine(load_state(saved)).plan_night()
