import numpy as np
import pytest

from tests.support.news import invented_stream
from topicwire import Detector, StreamSettings
from topicwire.detection.scoring.weights import SHIPPED_WEIGHTS
from topicwire.evaluation.fitting.logit import Choices, fit_logit
from topicwire.evaluation.fitting.procedure import first_guess, fit_events
from topicwire.evaluation.fitting.recording import recorded_run
from topicwire.evaluation.scores import bcubed_f1


def labelled(seed):
    return [(document, str(document.metadata)) for document in invented_stream(seed)]


def test_the_logit_recovers_planted_weights_and_keeps_the_fixed_one():
    planted, features = np.array([1.5, -2.0, 0.5]), np.random.default_rng(0).normal(size=(200, 3, 3))
    odds = np.exp(features @ planted)
    chances = odds / (1 + odds.sum(axis=1, keepdims=True))
    choices = Choices(features.reshape(-1, 3), chances.ravel(), np.arange(0, 600, 3), np.full(200, 1 / 200))
    assert fit_logit(choices, np.array([0, 0, 0.5]), [0, 1], ridge=1e-9) == pytest.approx(planted, abs=0.01)


def test_a_recorded_run_answers_as_the_detector_does():
    stream, detector = labelled(0), Detector()
    recording = recorded_run(stream, StreamSettings(), SHIPPED_WEIGHTS)
    assert recording.assignments == [detector.assign(document) for document, _ in stream]


def test_weights_fitted_on_one_stream_find_the_stories_of_another():
    guess, other = first_guess(), labelled(1)
    fit = fit_events([(recorded_run(labelled(0), StreamSettings(), guess), 1.0)])
    answers = recorded_run(other, StreamSettings(), fit).assignments
    assert bcubed_f1([label for _, label in other], [answer.topic_id for answer in answers]) > 0.95
