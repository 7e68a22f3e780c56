import json
import random

import numpy as np
import pytest

from tests.support.news import invented_stream
from tests.support.weights import LONELY, old_weights_file, weights_file
from topicwire import Detector, StreamSettings
from topicwire.detection.scoring.tuned import dump_weights, parse_weights, with_tuned
from topicwire.detection.scoring.weights import SHIPPED_WEIGHTS
from topicwire.evaluation.fitting.cases import Cases
from topicwire.evaluation.fitting.logit import Choices, fit_logit
from topicwire.evaluation.fitting.recording import Post, recorded_replay
from topicwire.evaluation.scores import bcubed_f1
from topicwire.evaluation.tuning.examples import CannotTune, Examples
from topicwire.evaluation.tuning.procedure import _doubt_about, _standard_error, tune_weights
from topicwire.evaluation.tuning.trials import Trials, cases_about, scores_of
from topicwire.text.prepared import Languages, prepare

SETTINGS = StreamSettings()
DOCUMENTS = invented_stream(0, days=6)
LABELS = {document.id: str(document.metadata) for document in DOCUMENTS}
NARROW = weights_file(-14)


def examples(labels):
    return Examples([Post(prepare(document, Languages())) for document in DOCUMENTS], labels, set(labels.values()))


def weights_of(data):
    return with_tuned(SHIPPED_WEIGHTS, parse_weights(data), SETTINGS)


def f1_on_other_news(weights):
    detector, documents = Detector(weights=weights), invented_stream(1, days=6)
    return bcubed_f1([one.metadata for one in documents], [detector.assign(one).topic_id for one in documents])


@pytest.mark.parametrize("step", [1, 2], ids=["all labelled", "every second document labelled"])
def test_weights_that_cut_stories_up_are_mended_and_then_serve_other_news(step):
    shares, start = [], weights_of(NARROW)
    report, tuned = tune_weights(examples(dict(list(LABELS.items())[::step])), SETTINGS, start, start, shares.append)
    assert report.is_improved
    assert report.gain == pytest.approx(report.after.mean - report.before.mean)
    assert f1_on_other_news(dump_weights(tuned)) > max(0.9, f1_on_other_news(NARROW) + 0.1)
    assert shares == sorted(shares)
    assert 0.5 < shares[-1] <= 1


def test_weights_that_are_right_already_stay():
    report, tuned = tune_weights(examples(LABELS), SETTINGS, weights_of(NARROW), SHIPPED_WEIGHTS)
    assert (report.is_improved, tuned) == (False, None)
    assert "The old weights stay" in report.reason


def test_a_left_out_storys_labels_do_not_reach_its_fit():
    whole = examples(LABELS)
    folds = whole.folds()
    assert sorted(story for fold in folds for story in fold) == sorted(whole.stories)
    cases = Trials(whole, SETTINGS, lambda: None).of(SHIPPED_WEIGHTS).documents
    kept = cases_about(cases, folds[0])
    assert set(kept.stories) <= folds[0]
    assert len(kept.starts) == sum(story in folds[0] for story in cases.stories) > 0


def test_some_of_the_cases():
    numbers = np.arange(6.0)
    kept = Cases(numbers[:, None], numbers, 10 + numbers, np.array([0, 2, 3]), list("abc"), True).only([0, 2])
    assert (kept.targets.tolist(), kept.starts.tolist(), kept.stories) == ([0, 1, 3, 4, 5], [0, 2], ["a", "c"])
    assert kept.features.ravel().tolist() == kept.targets.tolist()
    assert kept.choices().weights.tolist() == [10, 13]


def test_a_fit_from_far_away_does_not_overshoot():
    choices = Choices(np.ones((2, 1)), np.array([1.0, 0.5]), np.arange(2), np.full(2, 0.5))
    assert fit_logit(choices, np.array([-20.0]), [0], 1e-6) == pytest.approx([np.log(3)], abs=0.01)


def test_the_marks_of_all_stories_add_up_to_bcubed():
    chance = random.Random(0)
    noisy = examples({id: label if chance.random() < 0.7 else "odd" for id, label in LABELS.items()})
    marks = Trials(noisy, SETTINGS, lambda: None).of(SHIPPED_WEIGHTS).marks
    run, truth = recorded_replay(noisy.posts, {}, SETTINGS, SHIPPED_WEIGHTS), list(noisy.labels.values())
    scores = scores_of(sum(marks.values()))
    assert scores.online_f1 == pytest.approx(bcubed_f1(truth, [answer.topic_id for answer in run.assignments]))
    assert scores.final_f1 == pytest.approx(bcubed_f1(truth, run.final_topics))


def marks(*scores):
    """Stories of one document each, whose precisions and recalls are all the same, so that F1 is their mean."""
    return np.array([[1, score, score, score, score] for score in scores])


def test_the_standard_error_of_a_mean_gain_is_the_usual_one():
    assert _standard_error(marks(0.5, 0.5, 0.5), marks(0.5, 0.6, 1)) == pytest.approx(
        np.std([0, 0.1, 0.5], ddof=1) / 3**0.5
    )


def test_a_gain_must_be_large_and_steady_and_cost_neither_score():
    before = marks(0.5, 0.5, 0.5)
    assert _doubt_about(before, marks(0.6, 0.7, 0.6)) is None
    assert "is needed" in _doubt_about(before, marks(0.505, 0.505, 0.505))
    assert "chance" in _doubt_about(before, marks(0.4, 0.4, 1))
    assert "fell" in _doubt_about(before, np.array([[1, 0.9, 0.9, 0.45, 0.45]] * 3))


@pytest.mark.parametrize(
    ("labels", "settings", "message"),
    [
        (dict(list(LABELS.items())[:10]), SETTINGS, "too few examples"),
        (dict.fromkeys(LABELS, "all"), SETTINGS, "has 1 with"),
        ({id: id for id in LABELS}, SETTINGS, "no two documents share a story"),
        (LABELS, StreamSettings(model="spk"), "only the model dpm"),
    ],
)
def test_what_cannot_be_tuned(labels, settings, message):
    with pytest.raises(CannotTune, match=message):
        tune_weights(examples(labels), settings, SHIPPED_WEIGHTS, SHIPPED_WEIGHTS)


def test_a_saved_detector_keeps_its_weights():
    detector = Detector.load(Detector(StreamSettings(fallback="none"), weights=LONELY).save())
    assert all(detector.assign(document).is_new for document in DOCUMENTS[:30])


def edited(part, **weights):
    values = json.loads(LONELY)
    return json.dumps(values | {part: values[part] | weights}).encode()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "not valid JSON"),
        (LONELY[:-40], "not valid JSON"),
        (b"\xff\x00\x81", "not valid JSON"),
        (b"[]", "no format number"),
        (b'{"format": 1}', "documents: Field required"),
        (LONELY.replace(b'"format": 1', b'"format": 2'), "upgrade topicwire"),
        (old_weights_file(0, "broad"), "storylines have replaced"),
        (edited("pairs", colour=1), "feature 'colour'"),
        (LONELY.replace(b'"constant"', b'"offset"'), "feature 'constant'"),
        (edited("documents", constant="1"), "documents.constant"),
        (edited("documents", constant=float("nan")), "must be from"),
        (edited("documents", constant=1e9), "must be from"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_weights_file_is_refused(data, message):
    with pytest.raises(ValueError, match=message):
        Detector(weights=data)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_weights_file_saved_on_windows(encoding):
    assert parse_weights(LONELY.decode().replace("\n", "\r\n").encode(encoding)) == parse_weights(LONELY)


def test_the_largest_weights_still_give_probabilities():
    detector = Detector(weights=edited("documents", **dict.fromkeys(json.loads(LONELY)["documents"], 100)))
    assert all(0 <= detector.assign(document).novelty <= 1 for document in DOCUMENTS[:30])
