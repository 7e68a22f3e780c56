"""Features: the inputs of the two calibrated models, each made of signals.

Similarities go in as square roots, and counts and times as logs, so that a weighted sum of them is near to log odds.
To add a feature, add a line to one of the two tables, and fit the weights again. A line may not branch (`if`, `and`),
which numba cannot compile there.
"""

from inspect import unwrap

import numpy as np
from numpy.typing import NDArray

from topicwire.detection.scoring.rules import has_returned, is_ruled_out
from topicwire.detection.scoring.signals import MOST_CANDIDATES, SIGNALS
from topicwire.detection.state.arrays import Records
from topicwire.text.compiled import compiled

_Table = tuple[tuple[str, float], ...]


@compiled
def _document_table(signal: np.void, ruled_out: bool, has_come_back: bool, crowd: float) -> _Table:
    """A document against one topic. `crowd` is the mean cosine with the other candidates' nearest members."""
    quiet, span = (1.0, 1.0) if has_come_back else (signal["quiet"] / 24, signal["span"] / 24)
    short, single, size = 1 / np.sqrt(signal["terms"]), 1 / signal["size"], np.log(signal["size"])
    core_names, burst, clash = np.sqrt(signal["core_names"]), np.sqrt(signal["burst"]), signal["clash"]
    subject, cohesion, evidence = np.sqrt(signal["subject"]), np.sqrt(signal["cohesion"]), np.log1p(signal["evidence"])
    return (
        ("constant", 1.0),
        ("ruled_out", 1.0 * ruled_out),
        ("posterior", np.sqrt(signal["posterior"])),
        ("unseen", np.sqrt(signal["unseen"])),
        ("burst", burst),
        ("burst*short", burst * short),
        ("lift*single", np.sqrt(signal["lift"]) * single),
        ("centroid", np.sqrt(signal["centroid"])),
        ("core", np.sqrt(signal["core"])),
        ("lead", np.sqrt(signal["lead"])),
        ("subject", subject),
        ("subject*crowd", subject * np.sqrt(crowd)),
        ("evidence", evidence),
        ("evidence*single", evidence * single),
        ("likelihood*fresh", np.sqrt(signal["likelihood"]) * np.exp2(-2 * quiet)),
        ("core_names", core_names),
        ("core_names*short", core_names * short),
        ("clash*short", clash * short),
        ("clash*wording", clash * np.sqrt(abs(signal["wording"]))),
        ("clash*crowd", clash * np.sqrt(crowd)),
        ("background", np.sqrt(signal["background"])),
        ("crowd", np.sqrt(crowd)),
        ("short", short),
        ("single", single),
        ("size", size),
        ("size*short", size * short),
        ("cohesion", cohesion),
        ("cohesion*size", cohesion * size),
        ("days", min(quiet, 3.0)),
        ("span", np.log1p(span)),
    )


@compiled
def _pair_table(signal: np.void, own: np.void, ruled_out: bool, are_halves: bool, bridge: float) -> _Table:
    """One topic against another. `own` has the signals of the first against itself. `bridge` is 0 at night.

    How near other topics are is no feature here: each split would bring one nearer, until a story was in shreds.
    """
    # The mean cosine across the two topics, over the geometric mean of that within each.
    ratio = np.sqrt(signal["mean"] * own["mean"] / np.sqrt(signal["cohesion"] * own["cohesion"]))
    single, short = 1 / min(signal["size"], own["size"]), 1 / np.sqrt(own["length"])
    return (
        ("constant", 1.0),
        ("ruled_out", 1.0 * ruled_out),
        ("ratio", ratio),
        ("ratio*single", ratio * single),
        ("posterior", np.sqrt(signal["posterior"])),
        ("posterior*short", np.sqrt(signal["posterior"]) * short),
        ("both_posteriors", np.sqrt(signal["posterior"] + own["posterior"])),
        ("unseen", np.sqrt(signal["unseen"])),
        ("core", np.sqrt(signal["core"])),
        ("wording", np.sqrt(abs(signal["wording"]))),
        ("clash", signal["clash"]),
        ("clash*single", signal["clash"] * single),
        ("background", np.sqrt(signal["background"])),
        ("tighter", np.sqrt(max(signal["cohesion"], own["cohesion"]))),
        ("single", single),
        ("larger", np.log(max(signal["size"], own["size"]))),
        ("other_size", np.log(signal["size"])),
        ("days", min(signal["quiet"] / 24, 3.0)),
        ("halves", 1.0 * are_halves),
        ("arrival", 1.0 * (bridge > 0)),
        ("bridge", bridge),
    )


# The names are read off the tables by running them once as plain Python.
_ANY_SIGNALS = np.ones(1, SIGNALS)[0]
DOCUMENT_FEATURES = tuple(dict(unwrap(_document_table)(_ANY_SIGNALS, False, False, 1.0)))
PAIR_FEATURES = tuple(dict(unwrap(_pair_table)(_ANY_SIGNALS, _ANY_SIGNALS, False, False, 0.0)))
_DOCUMENT_WIDTH, _PAIR_WIDTH = len(DOCUMENT_FEATURES), len(PAIR_FEATURES)


@compiled
def document_features(signals: Records) -> NDArray[np.float64]:
    """A row of `DOCUMENT_FEATURES` for each candidate."""
    features = np.empty((len(signals), _DOCUMENT_WIDTH))
    all_nearest = signals["nearest"].sum()
    for i, signal in enumerate(signals):
        # A template draws many topics near at once; a story draws one, or the pieces of one.
        crowd = max(all_nearest - signal["nearest"], 0.0) / (MOST_CANDIDATES - 1)
        table = _document_table(signal, is_ruled_out(signal), has_returned(signal), crowd)
        for j in range(_DOCUMENT_WIDTH):
            features[i, j] = table[j][1]
    return features


@compiled
def pair_features(signals: Records, are_halves: bool, bridges: NDArray[np.float64]) -> NDArray[np.float64]:
    """The first signals are of a topic against itself. There is a row of `PAIR_FEATURES` for each of the rest."""
    features = np.empty((len(signals) - 1, _PAIR_WIDTH))
    for i, signal in enumerate(signals[1:]):
        table = _pair_table(signal, signals[0], is_ruled_out(signal), are_halves, bridges[i])
        for j in range(_PAIR_WIDTH):
            features[i, j] = table[j][1]
    return features
