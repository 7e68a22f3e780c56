"""How well the weights carry over, what each signal adds, and whether novelty means what it says."""

from collections.abc import Callable, Collection, Iterable, Sequence
from concurrent.futures import Executor
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import fmean

import numpy as np
from fitting_streams import EVENT, FOLDS, REAL, STAGGERED, each, figures_of, run_of, stream_named
from reporting import print_header, print_row

from topicwire.detection.scoring.weights import Weights
from topicwire.evaluation.scores import first_stories

Figures = dict[str, float]

GROUPING = {
    "online_f1": "Online F1",
    "final_f1": "Final F1",
    "storyline_f1": "Storyline F1",
    "strangers": "Strangers",
    "lumps": "Lumps",
}
COLUMNS = GROUPING | {"repeats": "Repeats", "covered": "Covered"}
OTHER_COLUMNS = ("online_f1", "final_f1", "storyline_f1", "repeats", "covered", "reopened", "opened")
# It has one source, so it confirms nothing.
SILENT = "reuters-events"
SIGNAL_GROUPS = {
    "The DPM posterior and masses": ("posterior", "unseen", "claim", "owned", "key_claim"),
    "Bursts and P(x given t)": ("burst", "lift"),
    "Letters": ("letters_nearest", "letters_mean", "series", "echo"),
    "Sources": ("same_source", "series", "echo", "echo_words", "sources", "sourced"),
    "Time": ("fresh", "quiet", "span", "nearest_hours", "pace", "run"),
}
BANDS = (0, 0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 1)


def print_report(
    pool: Executor, data: Path, weights: Weights, by_fold: Callable[[Collection[str]], list[Weights]]
) -> None:
    """`by_fold` fits without some signals, once without each fold."""
    figures, left_out = partial(each, pool, figures_of, data), by_fold(())
    print_header("Stream", *COLUMNS.values())
    for name, own in (real := figures(left_out, REAL)).items():
        print_row(name, *_cells({name: own}, COLUMNS))
    print_row("All fourteen", *_cells(real, COLUMNS))
    for view in ("titles", "teasers"):
        print_row(f"Cut to {view}", *_cells(figures(left_out, [f"{name}:{view}" for name in REAL]), COLUMNS))
    print_row("Fitted on all fourteen", *_cells(figures([weights] * len(FOLDS), REAL), COLUMNS))
    print_header("Stream", *(COLUMNS.get(key, key.capitalize()) for key in OTHER_COLUMNS))
    for name, own in figures(left_out, EVENT + STAGGERED).items():
        print_row(name, *_cells({name: own}, OTHER_COLUMNS))
    _print_reliability(np.hstack(list(each(pool, _outcomes, data, left_out, REAL).values())))
    print_header("Without", *GROUPING.values())
    for group, signals in SIGNAL_GROUPS.items():
        print_row(group, *_cells(figures(by_fold(signals), REAL), GROUPING))


def _cells(streams: dict[str, Figures], keys: Iterable[str]) -> Sequence[str]:
    """Lumps are summed over the streams, and the rest are means."""

    def cell(key: str) -> str:
        values = [own[key] for name, own in streams.items() if key in GROUPING or not name.startswith(SILENT)]
        return str(sum(values)) if key == "lumps" else f"{fmean(values):.3f}" if values else ""

    return [cell(key) for key in keys]


def _outcomes(data: Path, weights: Weights, name: str) -> np.ndarray:
    """A row of novelties, and one of whether each document was a first story."""
    stream = stream_named(data, name)
    novelties = [answer.novelty for answer in run_of(stream, weights, {}).assignments]
    return np.array([novelties, first_stories([label for _, label in stream])])


def _print_reliability(outcomes: np.ndarray) -> None:
    counts, firsts = (np.histogram(outcomes[0], BANDS, weights=weights)[0] for weights in (None, outcomes[1]))
    print_header("Novelty", *(f"{low}-{high}" for low, high in pairwise(BANDS)))
    print_row("First stories", *(f"{share:.2f}" for share in firsts / counts))
    print_row("Documents", *(f"{count:,}" for count in counts))
