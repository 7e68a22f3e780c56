"""How well the weights carry over, what each signal adds, and whether novelty means what it says."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import chain
from pathlib import Path
from statistics import fmean

import numpy as np
from fitting_streams import EVENT, STAGGERED, Round, run_all, scorecard, stream_named, weighted

from topicwire.detection.scoring.weights import Weights
from topicwire.evaluation.fitting.procedure import fit_events
from topicwire.evaluation.fitting.views import Labelled
from topicwire.evaluation.scores import first_stories

# Streams made of the same documents are left out together.
FAMILIES = (
    ("politics",),
    ("shootings",),
    ("lookalikes", "outlets", "staggered"),
    ("headlines", "staggered-headlines"),
    ("dense",),
    ("language-pairs",),
)
OTHERS = ("dense", "language-pairs")
SIGNAL_GROUPS = {
    "Bursts and P(x given t)": ("burst", "burst*short", "lift*single"),
    "DPM posterior": ("posterior", "unseen", "posterior*short", "both_posteriors"),
    "Lead": ("lead", "subject", "subject*crowd", "evidence", "evidence*single"),
    "Names": ("core_names", "core_names*short", "clash*short", "clash*wording", "clash*crowd"),
    "Time": ("days", "span", "likelihood*fresh"),
    "Background and crowd": ("background", "crowd"),
}
TIMED = ("politics", *STAGGERED)
BANDS = (0, 0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 1.01)
WEEKS = ((0, 10), (10, 45), (45, 55), (55, 999))


def print_report(pool: ProcessPoolExecutor, data: Path, fit: Weights, rounds: list[Round]) -> None:
    fitted = run_all(pool, data, EVENT + STAGGERED + OTHERS, fit)
    left_out = Round()
    for family in FAMILIES:
        left_out |= run_all(pool, data, family, fit_events(weighted(without(rounds, family))))
    _print_streams(data, fitted, left_out)
    _print_repeats(data, fitted, left_out)
    _print_reliability(data, fitted)
    _print_row("\n| Without", "Online F1, event", "Final F1, event", "Online F1, staggered", "Minimum cost")
    _print_row("| Nothing", *_means(data, fitted))
    for group, features in SIGNAL_GROUPS.items():
        runs = run_all(pool, data, EVENT + STAGGERED, fit_events(weighted(rounds), features))
        _print_row(f"| {group}", *_means(data, runs))


def without(rounds: list[Round], family: Sequence[str]) -> list[Round]:
    return [{name: run for name, run in runs.items() if name.partition(":")[0] not in family} for runs in rounds]


def _print_streams(data: Path, fitted: Round, left_out: Round) -> None:
    _print_row(
        "| Stream",
        "Online F1",
        "Final F1",
        "Minimum cost",
        "Cost",
        "Largest",
        "Left out: online",
        "final",
        "minimum cost",
        "Fallback",
    )
    for name, run in fitted.items():
        own, other = scorecard(data, name, run), scorecard(data, name, left_out[name])
        costs = (own.min_cost, own.cost, other.min_cost) if name in TIMED else ("", "", "")
        fallbacks = str(sum(answer.model != "dpm" for answer in run.assignments))
        figures = (own.online_f1, own.final_f1, *costs[:2], own.largest, other.online_f1, other.final_f1, costs[2])
        _print_row(f"| {name}", *figures, fallbacks)


def _print_repeats(data: Path, fitted: Round, left_out: Round) -> None:
    _print_row("\n| Stream", "Repeats", "Covered", "Left out: repeats", "covered")
    for name in (*STAGGERED, "dense"):
        figures = (announcement_scores(stream_named(data, name), runs[name].announced) for runs in (fitted, left_out))
        _print_row(f"| {name}", *chain(*figures))


def announcement_scores(stream: Labelled, announced: list[str]) -> tuple[float, float]:
    """The share of confirmations that repeat a story, and the share of stories with three sources that got one."""
    sources = defaultdict(set)
    for document, label in stream:
        sources[label].add(document.source or document.id)
    due, told = {label for label, names in sources.items() if len(names) >= 3}, set(announced)
    return 1 - len(told) / len(announced), len(due & told) / len(due)


def _means(data: Path, runs: Round) -> Iterable[float]:
    cards = {name: scorecard(data, name, runs[name]) for name in EVENT + STAGGERED}
    wanted = (("online_f1", EVENT), ("final_f1", EVENT), ("online_f1", STAGGERED), ("min_cost", TIMED))
    return (fmean(getattr(cards[name], figure) for name in names) for figure, names in wanted)


def _print_reliability(data: Path, runs: Round) -> None:
    groups = {name: _outcomes(data, name, runs) for name in ("politics", "shootings", *STAGGERED)}
    long_running = np.hstack([groups["politics"], groups["shootings"]])
    for first, last in WEEKS:
        groups[f"weeks {first + 1}-{last}"] = long_running[:, (first <= long_running[2]) & (long_running[2] < last)]
    _print_row("\n| Novelty", *groups)
    for band, low in enumerate(BANDS[:-1], 1):
        cells = (is_first[np.digitize(novelty, BANDS) == band] for novelty, is_first, _ in groups.values())
        _print_row(f"| {low}-{min(BANDS[band], 1)}", *(f"{c.mean():.2f} ({len(c)})" if len(c) else "" for c in cells))


def _outcomes(data: Path, name: str, runs: Round) -> np.ndarray:
    """Rows of novelty, whether the document was a first story, and the stream's age in weeks."""
    stream = stream_named(data, name)
    times = np.array([document.published_at.timestamp() for document, _ in stream if document.published_at])
    novelty = [answer.novelty for answer in runs[name].assignments]
    return np.array([novelty, first_stories([label for _, label in stream]), (times - times[0]) / (7 * 86400)])


def _print_row(*cells: str | float) -> None:
    print(" | ".join(cell if isinstance(cell, str) else f"{cell:.3f}" for cell in cells), "|", flush=True)
