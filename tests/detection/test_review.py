"""The night's second look at each new document. A judge with set scores stands in, so no fit can change the cases."""

import numpy as np
import pytest

from tests.support.engine import ServedDetector
from tests.support.news import at, stories, warm_up
from topicwire.detection.effects.kinds import Reviewed
from topicwire.detection.recluster.draft import Draft
from topicwire.detection.recluster.pairs import PairJudge
from topicwire.detection.recluster.review import review_documents
from topicwire.detection.scoring.weights import SHIPPED_WEIGHTS


class SetJudge(PairJudge):
    """It gives one document a score for its own topic and one for another. All other documents are well placed."""

    def __init__(self, row=None, own=0.0, other=None, others_score=0.0):
        super().__init__(SHIPPED_WEIGHTS)
        self.row, self.own, self.other, self.others_score, self.judged = row, own, other, others_score, []

    def partners(self, draft, topic, taken_from=None):
        rows = sorted(draft.window.rows_of(topic).tolist())
        assert not set(rows) & set(draft.window.rows_of(taken_from).tolist())
        self.judged.append(rows)
        if self.row in rows:
            return np.array([taken_from, self.other]), np.array([self.own, self.others_score])
        return np.array([taken_from]), np.array([9.0])


@pytest.fixture
def desk():
    """A detector with two topics of four documents, and one more report of the first."""
    detector, (first, second) = warm_up(ServedDetector()), stories(2, 5)
    for story in (first, second):
        assert len({detector.assign(document).topic_id for document in story[:4]}) == 1
    return detector, first


def reviewed(detector, judge, bias=0.0):
    draft = Draft(detector.state)
    review_documents(draft, judge, bias)
    return {id: draft.window.topic_of(row) for id, row in detector.state.rows_by_id.items()}


def judge_of(detector, document_id, own, others_score):
    state = detector.state
    return SetJudge(state.rows_by_id[document_id], own, state.topic_of(state.rows_by_id["1-0"]).number, others_score)


@pytest.mark.parametrize(
    ("own", "other", "bias", "companions"),
    [
        pytest.param(2, -2, 0, {"0-0", "0-1", "0-2"}, id="stays"),
        pytest.param(1, 3, 0, {"1-0", "1-1", "1-2", "1-3"}, id="moves to a better topic"),
        pytest.param(1, 1.1, 0, {"0-0", "0-1", "0-2"}, id="stays if the other is hardly better"),
        pytest.param(-2, -1, 0, set(), id="stands alone"),
        pytest.param(-0.1, -3, 0, {"0-0", "0-1", "0-2"}, id="stays if in doubt"),
        pytest.param(-2, -3, 3, {"0-0", "0-1", "0-2"}, id="stays in a stream that wants fewer topics"),
        pytest.param(2, -3, -3, set(), id="leaves in a stream that wants more"),
    ],
)
def test_where_a_document_goes(desk, own, other, bias, companions):
    detector, _ = desk
    before = detector.save()
    topics = reviewed(detector, judge_of(detector, "0-3", own, other), bias)
    assert {id for id, topic in topics.items() if topic == topics["0-3"]} == companions | {"0-3"}
    assert detector.save() == before


def test_only_new_documents_that_have_company_are_judged(desk):
    detector, story = desk
    detector.apply(Reviewed(detector.state.filed))
    warm_up(detector, seed=1).assign(story[4])
    reviewed(detector, judge := SetJudge())
    assert judge.judged == [[detector.state.rows_by_id["0-4"]]]


def copy_of(document, days=0.0):
    return document.model_copy(update={"id": "copy", "source": "Another", "published_at": at(days)})


@pytest.mark.parametrize("other", [3, -3], ids=["to another topic", "to a new one"])
def test_a_copy_goes_with_its_original(desk, other):
    detector, story = desk
    assert detector.assign(copy_of(story[3])).duplicate_of == "0-3"
    topics = reviewed(detector, judge_of(detector, "0-3", -3, other))
    assert topics["copy"] == topics["0-3"] != topics["0-0"]


def test_a_late_copy_is_not_judged(desk):
    detector, story = desk
    detector.apply(Reviewed(detector.state.filed))
    detector.assign(copy_of(story[3], days=5))
    topics = reviewed(detector, judge_of(detector, "copy", -3, 3))
    assert topics["copy"] == topics["0-3"]


def test_a_document_that_an_editor_tied_to_others_stays_with_its_copy(desk):
    detector, story = desk
    detector.split(detector.state.topic_of(detector.state.rows_by_id["0-0"]).id, ["0-2", "0-3"])
    detector.assign(copy_of(story[3]))
    topics = reviewed(detector, judge_of(detector, "0-3", -3, 3))
    assert topics["copy"] == topics["0-3"] == topics["0-2"]
