"""Weights for one stream, which replace its present ones only if they beat them on stories that they never saw.

A fit has two steps, and each candidate is judged by a free run over the examples.

1. *Width.* The starting weights are made more, or less, ready to join and to merge.
2. *Last layer.* It is fitted to the cases that the best run faced, and held towards the starting weights. The result
   is run, and fitted again together with the cases that it has led to.

The fit is judged by cross-validation: each third of the stories is scored by a fit to the other two thirds. Only if
that beats the present weights is a last fit made, to all the stories.

If the examples have embeddings, both steps change the weights of `scoring/meaning.py`, and leave those of the words.
"""

import math
from collections.abc import Callable, Collection
from itertools import count
from typing import NamedTuple

import numpy as np

from topicwire.detection.scoring.tuned import named_weights
from topicwire.detection.scoring.weights import Weights
from topicwire.domain.settings import StreamSettings
from topicwire.domain.tuning import TunedWeights, TuningReport
from topicwire.evaluation.fitting.logit import Floats
from topicwire.evaluation.fitting.procedure import fit_meaning_near, fit_near, widened, widened_meaning
from topicwire.evaluation.tuning.examples import FOLDS, CannotTune, Examples
from topicwire.evaluation.tuning.trials import Trial, Trials, cases_about, scores_of

FEWEST_DOCUMENTS = 20
LEAST_GAIN = 0.01

# In log odds. Of two that score the same, the earlier is taken.
_WIDTHS = (0, 1, -1, 2, -2, 4)
_ROUNDS = 2
_RIDGE = 1.0
_MOST_RUNS = 1 + len(_WIDTHS) + (FOLDS + 1) * _ROUNDS


class Outcome(NamedTuple):
    """`weights` is None if the present ones were not beaten."""

    report: TuningReport
    weights: TunedWeights | None


def tune_weights(
    examples: Examples,
    settings: StreamSettings,
    start: Weights,
    present: Weights,
    on_progress: Callable[[float], None] | None = None,
) -> Outcome:
    """Fit from `start`, and compare with `present`. Raises `CannotTune` if there is too little to learn from."""
    check_model(settings)
    _check(examples)
    replayed, most = count(1), _MOST_RUNS * len(examples.posts)
    trials = Trials(examples, settings, lambda: on_progress(next(replayed) / most) if on_progress else None)
    stories, old = frozenset(examples.stories), trials.of(present)
    left_out: dict[str, Floats] = {}
    for fold in examples.folds():
        fit = _best_fit(trials, start, stories - fold)
        left_out |= {story: fit.marks[story] for story in sorted(fold)}
    before, after = np.array([old.marks[story] for story in left_out]), np.array(list(left_out.values()))
    doubt = _doubt_about(before, after)
    new = None if doubt else _best_fit(trials, start, stories)
    if new and new.score(stories) <= old.score(stories):
        new, doubt = None, "the fit to all the stories did no better on them"
    gain = _gain(before.sum(axis=0), after.sum(axis=0))
    reason = f"The new weights gain {gain:.3f} in F1 on stories that were left out of their fit."
    report = TuningReport(
        is_improved=new is not None,
        reason=f"The old weights stay: {doubt}." if doubt else reason,
        gain=gain,
        before=scores_of(before.sum(axis=0)),
        after=scores_of(after.sum(axis=0)),
        stories=len(stories),
        documents=len(examples.posts),
    )
    return Outcome(report, named_weights(new.weights) if new else None)


def check_model(settings: StreamSettings) -> None:
    if settings.model != "dpm":
        raise CannotTune(f"only the model dpm has weights, not {settings.model}")


def _check(examples: Examples) -> None:
    documents = sum(label in examples.stories for label in examples.labels.values())
    if len(examples.stories) < FOLDS or documents < FEWEST_DOCUMENTS:
        raise CannotTune(
            f"too few examples: tuning needs {FOLDS} stories with {FEWEST_DOCUMENTS} documents in all, "
            f"and has {len(examples.stories)} with {documents}"
        )
    if documents == len(examples.stories):
        raise CannotTune("too few examples: no two documents share a story, so nothing shows what belongs together")


def _best_fit(trials: Trials, start: Weights, stories: Collection[str]) -> Trial:
    """Of all the candidates, the one whose run scores best on these stories."""

    def best(candidates: list[Trial]) -> Trial:
        return max(candidates, key=lambda trial: trial.score(stories))

    def of_width(width: float) -> Weights:
        return widened_meaning(start, width) if trials.has_embeddings else widened(start, width)

    def fitted(tried: list[Trial]) -> Weights:
        documents = [cases_about(trial.documents, stories) for trial in tried]
        pairs = [cases_about(trial.pairs, stories) for trial in tried]
        if trials.has_embeddings:
            return fit_meaning_near(start, documents, pairs, _RIDGE)
        return fit_near(start, documents, pairs, _RIDGE)

    tried = [best([trials.of(of_width(width)) for width in _WIDTHS])]
    for _ in range(_ROUNDS):
        tried.append(trials.of(fitted(tried)))
    return best(tried)


def _gain(before: Floats, after: Floats) -> float:
    return scores_of(after).mean - scores_of(before).mean


def _doubt_about(before: Floats, after: Floats) -> str | None:
    """Why the gain is not to be trusted, if it is not. Each array has a row of marks for each story."""
    old, new = scores_of(before.sum(axis=0)), scores_of(after.sum(axis=0))
    gain = new.mean - old.mean
    if gain < LEAST_GAIN:
        return (
            f"on stories that were left out of the fit, F1 changed by {gain:+.3f}, and {LEAST_GAIN:+} is needed. "
            "Either they fit already, or the examples contradict each other"
        )
    if new.online_f1 < old.online_f1 or new.final_f1 < old.final_f1:
        return "on stories that were left out of the fit, one of the two scores fell"
    if gain < _standard_error(before, after):
        return f"the gain of {gain:.3f} rests on so few stories that it may be chance"
    return None


def _standard_error(before: Floats, after: Floats) -> float:
    """Of the gain, by the jackknife: from how much it varies when each story in turn is taken away."""
    gains = list(map(_gain, before.sum(axis=0) - before, after.sum(axis=0) - after))
    return math.sqrt((len(gains) - 1) * np.var(gains))
