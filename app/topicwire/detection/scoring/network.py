"""The small network that turns features into scores.

Each candidate's features become *units*, in two layers:

    own   = max(features @ first, 0)
    units = own + max([own, the other candidates' own, summed] @ second, 0)
    score = units @ last

Each layer also has a constant input. The second one lets a candidate be judged beside its rivals: a template or a bare
theme brings many topics near at once, and a story brings one. A score is in log odds.

A feature is held within the range that the fit saw, so a stream that is larger or older than any in the fit gets the
answer for the largest one, and not a wild guess.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from topicwire.text.compiled import compiled

Matrix = NDArray[np.float32]

# The rivals' sum is divided by this, however many they are.
USUAL_RIVALS = 4
_DECIMALS = 3


class Network(NamedTuple):
    """`ranges` has each feature's lowest and highest value. The last row of each layer weighs its constant input."""

    ranges: Matrix
    first: Matrix
    second: Matrix
    last: NDArray[np.float64]

    def units(self, features: Matrix) -> NDArray[np.float64]:
        """A row for each candidate, which ends in the constant 1."""
        return _units(self, features)

    def scores(self, features: Matrix) -> NDArray[np.float64]:
        return scores_of(self, features)

    @classmethod
    def from_table(cls, names: Sequence[str], table: dict[str, Any]) -> Self:
        """A feature that the table lacks gets no weight."""
        unused = [0.0] * (2 + len(table["first"]))
        rows = np.array([table["features"].get(name, unused) for name in names], np.float32)
        first = np.vstack([rows[:, 2:], table["first"]], dtype=np.float32)
        return cls(rows[:, :2].copy(), first, np.array(table["second"], np.float32), np.array(table["last"], float))

    def as_table(self, names: Sequence[str]) -> dict[str, Any]:
        """Under each feature's name stand its range and its weights in the first layer."""
        ranges, first, second, last = (part.astype(float).round(_DECIMALS).tolist() for part in self)
        features = {name: limits + row for name, limits, row in zip(names, ranges, first[:-1], strict=True)}
        return {"features": features, "first": first[-1], "second": second, "last": last}


@compiled
def scores_of(network: Network, features: Matrix) -> NDArray[np.float64]:
    units, scores = _units(network, features), np.zeros(len(features))
    for i in range(len(scores)):
        for j, weight in enumerate(network.last):
            scores[i] += units[i, j] * weight
    return scores


@compiled
def _units(network: Network, features: Matrix) -> NDArray[np.float64]:
    ranges, first, second, _ = network
    width = first.shape[1]
    own, totals = np.zeros((len(features), width), np.float32), np.zeros(width, np.float32)
    inputs = np.ones(len(first), np.float32)
    for i in range(len(features)):
        for j in range(len(ranges)):
            inputs[j] = min(max(features[i, j], ranges[j, 0]), ranges[j, 1])
        _layer(own[i], inputs, first)
        for j in range(width):
            totals[j] += own[i, j]
    units, inputs = np.ones((len(features), width + 1)), np.ones(len(second), np.float32)
    beside = np.empty(width, np.float32)
    for i in range(len(features)):
        for j in range(width):
            inputs[j], inputs[width + j] = own[i, j], (totals[j] - own[i, j]) / USUAL_RIVALS
            beside[j] = 0
        _layer(beside, inputs, second)
        for j in range(width):
            units[i, j] = own[i, j] + beside[j]
    return units


@compiled
def _layer(outputs: Matrix, inputs: Matrix, weights: Matrix) -> None:
    # Four inputs at a time, which is three times as fast.
    whole = len(inputs) // 4 * 4
    for i in range(0, whole, 4):
        a, b, c, d = inputs[i], inputs[i + 1], inputs[i + 2], inputs[i + 3]
        for j in range(len(outputs)):
            outputs[j] += (a * weights[i, j] + b * weights[i + 1, j]) + (c * weights[i + 2, j] + d * weights[i + 3, j])
    for i in range(whole, len(inputs)):
        for j in range(len(outputs)):
            outputs[j] += inputs[i] * weights[i, j]
    for j in range(len(outputs)):
        outputs[j] = max(outputs[j], 0)
