from dataclasses import fields, replace

import numpy as np
import pytest

from tests.support.news import invented_stream
from topicwire import Detector, StreamSettings
from topicwire.detection.placements import Placements
from topicwire.detection.scoring.weights import SHIPPED_WEIGHTS
from topicwire.evaluation.fitting.logit import Choices, fit_logit
from topicwire.evaluation.fitting.procedure import fit_near
from topicwire.evaluation.fitting.recording import Post, recorded_replay
from topicwire.evaluation.scores import bcubed_f1
from topicwire.text.prepared import Languages, prepare


def recorded(documents, weights=SHIPPED_WEIGHTS, labelled=slice(None), **settings):
    labels = {document.id: str(document.metadata) for document in documents[labelled]}
    posts = [Post(prepare(document, Languages())) for document in documents]
    return recorded_replay(posts, labels, StreamSettings(**settings), weights, storyline_labels=labels)


def test_the_logit_recovers_planted_weights_and_keeps_the_fixed_one():
    planted, features = np.array([1.5, -2.0, 0.5]), np.random.default_rng(0).normal(size=(200, 3, 3))
    odds = np.exp(features @ planted)
    chances = odds / (1 + odds.sum(axis=1, keepdims=True))
    choices = Choices(features.reshape(-1, 3), chances.ravel(), np.arange(0, 600, 3), np.full(200, 1 / 200))
    assert fit_logit(choices, np.array([0, 0, 0.5]), [0, 1], ridge=1e-9) == pytest.approx(planted, abs=0.01)


def test_a_recorded_run_answers_and_ends_as_the_detector_does():
    documents, placements = invented_stream(0), Placements()
    detector, recording = Detector(on_notice=placements.follow), recorded(documents)
    for document, noted in zip(documents, recording.assignments, strict=True):
        placements.record(answer := detector.assign(document))
        assert all(getattr(answer, field.name) == getattr(noted, field.name) for field in fields(noted))
    detector.recluster()
    assert recording.final_topics == [placements.current_topic_id(document.id) for document in documents]
    assert recording.final_storylines == [placements.current_storyline_id(document.id) for document in documents]


@pytest.mark.parametrize("part", ["documents", "pairs", "storylines"])
def test_each_network_gets_cases_of_both_kinds_whose_targets_agree_with_its_scores(part):
    # With this threshold stories break into pieces, which are there to be merged and linked.
    cases, network = getattr(recorded(invented_stream(0), threshold=0.05), part), getattr(SHIPPED_WEIGHTS, part)
    scores, is_right = cases.choices(network).features @ network.last, cases.targets > 0.5
    assert is_right.any() and not is_right.all()
    assert scores[is_right].mean() > scores[~is_right].mean() + 1


def test_a_topic_without_labels_is_not_taught_as_the_wrong_one():
    documents = invented_stream(0, days=1, stories_a_day=8, most_documents=12)
    last = documents[-1]
    assert sum(document.metadata == last.metadata for document in documents) > 1
    assert len(recorded(documents, labelled=slice(-1, None)).documents.starts) == 0


def test_last_layers_fitted_from_nothing_on_one_stream_find_the_stories_of_another():
    def blank(network):
        return network._replace(last=np.zeros_like(network.last))

    def f1(weights):
        answers = recorded(other, weights).assignments
        return bcubed_f1([document.metadata for document in other], [answer.topic_id for answer in answers])

    run, other = recorded(invented_stream(0)), invented_stream(1)
    start = replace(SHIPPED_WEIGHTS, documents=blank(SHIPPED_WEIGHTS.documents), pairs=blank(SHIPPED_WEIGHTS.pairs))
    assert f1(start) < 0.8
    assert f1(fit_near(start, [run.documents], [run.pairs], ridge=0.1)) > 0.95
