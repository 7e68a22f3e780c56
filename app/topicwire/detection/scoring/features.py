"""Features: the inputs of the two calibrated models, each made of signals.

Similarities go in as square roots, and counts and times as logs, so that a weighted sum of them is near to log odds.
To add a feature, add a line to one of the two tables, and fit the weights again.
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
def _document_table(signal: np.void, ruled_out: bool, has_come_back: bool, crowd: float, rival: float) -> _Table:
    """A document against one topic. `crowd` and `rival` tell how near the other candidates are."""
    quiet, span = (1.0, 1.0) if has_come_back else (signal["quiet"] / 24, signal["span"] / 24)
    short, single, fresh = 1 / np.sqrt(signal["terms"]), 1 / signal["size"], np.exp2(-2 * quiet)
    core_names, burst, clash = np.sqrt(signal["core_names"]), np.sqrt(signal["burst"]), signal["clash"]
    wording, crowd = np.sqrt(max(signal["wording"], 0.0)), np.sqrt(crowd)
    size, terms, evidence = np.log(signal["size"]), np.log(signal["terms"]), np.log1p(signal["evidence"])
    return (
        ("constant", 1.0),
        ("ruled_out", 1.0 * ruled_out),
        ("centroid", np.sqrt(signal["centroid"])),
        ("wording", wording),
        ("lead", np.sqrt(signal["lead"])),
        ("core", np.sqrt(signal["core"])),
        ("core_names", core_names),
        ("core_names*short", core_names * short),
        ("clash", clash),
        ("clash*wording", clash * wording),
        ("clash*crowd", clash * crowd),
        ("posterior", np.sqrt(signal["posterior"])),
        ("unseen", np.sqrt(signal["unseen"])),
        ("burst", burst),
        ("burst*short", burst * short),
        ("lift*single", np.sqrt(signal["lift"]) * single),
        ("likelihood*fresh", np.sqrt(signal["likelihood"]) * fresh),
        ("evidence", evidence),
        ("evidence*single", evidence * single),
        ("background", np.sqrt(signal["background"])),
        ("crowd", crowd),
        ("rival*short", np.sqrt(rival) * short),
        ("size", size),
        ("single", single),
        ("size*short", size * short),
        ("cohesion", np.sqrt(signal["cohesion"])),
        ("terms", terms),
        ("terms*single", terms * single),
        ("fresh", fresh),
        ("days", min(quiet, 3.0)),
        ("quiet", np.log1p(quiet)),
        ("span", np.log1p(span)),
    )


@compiled
def _pair_table(signal: np.void, own: np.void, ruled_out: bool, are_halves: bool) -> _Table:
    """One topic against another. `own` has the signals of the first against itself.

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
        ("centroid", np.sqrt(signal["centroid"])),
        ("lead", np.sqrt(signal["lead"])),
        ("core_names", np.sqrt(signal["core_names"])),
        ("clash", signal["clash"]),
        ("posterior", np.sqrt(signal["posterior"])),
        ("evidence", np.log1p(signal["evidence"])),
        ("background", np.sqrt(signal["background"])),
        ("unseen", np.sqrt(signal["unseen"])),
        ("tighter", np.sqrt(max(signal["cohesion"], own["cohesion"]))),
        ("looser", np.log(min(signal["cohesion"], own["cohesion"]))),
        ("single", single),
        ("larger", np.log(max(signal["size"], own["size"]))),
        ("short", short),
        ("short*single", short * single),
        ("days", min(signal["quiet"] / 24, 3.0)),
        ("quiet", np.log1p(signal["quiet"] / 24)),
        ("span", np.log1p(signal["span"] / 24)),
        ("halves", 1.0 * are_halves),
        ("halves*ratio", ratio * are_halves),
    )


# The names are read off the tables by running them once as plain Python.
_ANY_SIGNALS = np.ones(1, SIGNALS)[0]
DOCUMENT_FEATURES = tuple(dict(unwrap(_document_table)(_ANY_SIGNALS, False, False, 1.0, 1.0)))
PAIR_FEATURES = tuple(dict(unwrap(_pair_table)(_ANY_SIGNALS, _ANY_SIGNALS, False, False)))
_DOCUMENT_WIDTH, _PAIR_WIDTH = len(DOCUMENT_FEATURES), len(PAIR_FEATURES)


@compiled
def document_features(signals: Records) -> NDArray[np.float64]:
    """A row of `DOCUMENT_FEATURES` for each candidate."""
    features = np.empty((len(signals), _DOCUMENT_WIDTH))
    for i, signal in enumerate(signals):
        # A template draws many topics near at once; a story draws one, or the pieces of one.
        crowd = rival = 0.0
        for j in range(len(signals)):
            if j != i:
                crowd, rival = crowd + signals[j]["nearest"], max(rival, signals[j]["centroid"])
        crowd /= MOST_CANDIDATES - 1
        table = _document_table(signal, is_ruled_out(signal), has_returned(signal), crowd, rival)
        for j in range(_DOCUMENT_WIDTH):
            features[i, j] = table[j][1]
    return features


@compiled
def pair_features(signals: Records, are_halves: bool) -> NDArray[np.float64]:
    """The first signals are of a topic against itself. There is a row of `PAIR_FEATURES` for each of the rest."""
    features = np.empty((len(signals) - 1, _PAIR_WIDTH))
    for i, signal in enumerate(signals[1:]):
        table = _pair_table(signal, signals[0], is_ruled_out(signal), are_halves)
        for j in range(_PAIR_WIDTH):
            features[i, j] = table[j][1]
    return features
