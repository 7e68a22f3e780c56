"""A multinomial logit over each case's options and "none of them", fitted by Newton's method."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_MOST_STEPS = 40
_ENOUGH = 1e-7


@dataclass(frozen=True, slots=True)
class Choices:
    """`features` and `targets` have a row for each option; `starts` and `weights` one for each case.

    A case's targets sum to 1 at most, and the rest is the target for "none". With one option it is a plain logit.
    """

    features: Floats
    targets: Floats
    starts: NDArray[np.int64]
    weights: Floats

    @property
    def cases(self) -> NDArray[np.int64]:
        """Each option's case."""
        return np.repeat(np.arange(len(self.starts)), np.diff(self.starts, append=len(self.targets)))


def pooled(parts: Sequence[tuple[Choices, float]]) -> Choices:
    """Each part counts as much as its given share, whatever its size."""
    offsets = np.cumsum([0] + [len(part.targets) for part, _ in parts])
    weights = np.concatenate([part.weights * share / part.weights.sum() for part, share in parts])
    return Choices(
        np.concatenate([part.features for part, _ in parts]),
        np.concatenate([part.targets for part, _ in parts]),
        np.concatenate([part.starts + offset for (part, _), offset in zip(parts, offsets, strict=False)]),
        weights / weights.sum(),
    )


def fit_logit(choices: Choices, base: Floats, free: Sequence[int], ridge: float) -> Floats:
    """The weights that equal `base` but for the `free` ones, whose distance from it costs `ridge` / 2 when squared."""
    features, fixed, cases = choices.features[:, free], choices.features @ base, choices.cases
    option_weights = choices.weights[cases]

    def loss_at(shift: Floats) -> tuple[float, Floats]:
        scores = fixed + features @ shift
        # Taking each case's best score out avoids overflow. A cap would let the loss fall for ever beyond it.
        best = np.maximum(np.maximum.reduceat(scores, choices.starts), 0)
        odds = np.exp(scores - best[cases])
        totals = np.exp(-best) + np.add.reduceat(odds, choices.starts)
        loss = choices.weights @ (best + np.log(totals)) - (option_weights * choices.targets) @ scores
        return float(loss + ridge * shift @ shift / 2), odds / totals[cases]

    shift = np.zeros(len(free))
    for _ in range(_MOST_STEPS):
        loss, chances = loss_at(shift)
        gradient = features.T @ (option_weights * (chances - choices.targets)) + ridge * shift
        means = np.add.reduceat(features * chances[:, None], choices.starts)
        curvature = (features.T * (option_weights * chances)) @ features - (means.T * choices.weights) @ means
        step = np.linalg.solve(curvature + ridge * np.eye(len(free)), gradient)
        if gradient @ step < _ENOUGH:
            break
        while loss_at(shift - step)[0] > loss:
            step /= 2
        shift -= step
    weights = base.copy()
    weights[list(free)] += shift
    return weights
