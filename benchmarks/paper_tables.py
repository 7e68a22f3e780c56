"""Tables 5 and 6 of the DPM paper on other data, as Markdown for docs/results.md.

    python benchmarks/paper_tables.py DATA [--models dpm spk]

DATA holds labelled/NAME.jsonl.gz. As in the paper, each threshold gets a run of its own.
"""

import argparse
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import get_args
from zoneinfo import ZoneInfo

from topicwire.cli.evaluate_runs import LabelledStream
from topicwire.detection.models.choice import MODELS
from topicwire.domain.settings import ModelName, StreamSettings
from topicwire.evaluation.scorecard import Scorecard
from topicwire.evaluation.thresholds import shifted
from topicwire.sources.files.reader import DocumentReader
from topicwire.sources.labels import Labels

STREAMS = ("politics", "staggered", "staggered-headlines")
# In log odds from each model's default. The low ones are there to reach zero misses.
SHIFTS = (-5, -3, -1.5, -0.5, 0, 0.5, 1.1, 2, 3)
# Eq. 14 divides by the number of documents so far, so on a long stream of small topics every posterior is near 0.
# These thresholds lie closer to 1 than a shift can reach.
FURTHER_THRESHOLDS = {"dpm-printed": (0.998, 0.999, 0.9995, 0.9998, 0.9999, 0.99997)}

Runs = Sequence[Scorecard]


def read(path: Path) -> LabelledStream:
    labels = Labels()
    reader = DocumentReader(ZoneInfo("UTC"), lambda rejection: sys.exit(str(rejection)), on_record=labels.read)
    return LabelledStream(reader.read_files([path]), labels.stories)


def runs_of(model: ModelName, stream: LabelledStream, shifts: Sequence[float]) -> Runs:
    thresholds = [shifted(MODELS[model].threshold, shift) for shift in shifts]
    thresholds = sorted({*thresholds, *FURTHER_THRESHOLDS.get(model, ())})
    cards = [stream.score(StreamSettings(model=model, threshold=threshold)) for threshold in thresholds]
    print(model, *(f"{card.threshold:g}: {card.misses:.1%} {card.false_alarms:.1%}" for card in cards), file=sys.stderr)
    if min(cards, key=lambda card: card.cost).threshold in (thresholds[0], thresholds[-1]):
        print(f"{model}: the lowest cost is at an end of the thresholds tried, so try more", file=sys.stderr)
    return cards


def false_alarms(runs: Runs, most_misses: float) -> float:
    """Announcing every document misses none."""
    return min((run.false_alarms for run in runs if run.misses <= most_misses), default=1.0)


def print_table(title: str, results: dict[str, list[Runs]], measure: Callable[[Runs], float], form: str) -> None:
    print(f"| {title} | {' | '.join(STREAMS)} | Mean |\n|---|{'--:|' * (len(STREAMS) + 1)}")
    for model, streams in results.items():
        values = [measure(runs) for runs in streams]
        print(f"| `{model}` |", *(f"{value:{form}} |" for value in [*values, sum(values) / len(values)]))
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--models", nargs="+", choices=get_args(ModelName), default=get_args(ModelName))
    parser.add_argument("--shifts", nargs="+", type=float, default=SHIFTS)
    options = parser.parse_args()
    streams = [read(options.data / "labelled" / f"{name}.jsonl.gz") for name in STREAMS]
    results = {model: [runs_of(model, stream, options.shifts) for stream in streams] for model in options.models}
    print_table("Best-run cost", results, lambda runs: min(run.cost for run in runs), ".3f")
    print_table("Best-run false alarms, no misses", results, lambda runs: false_alarms(runs, 0), ".1%")
    print_table("Best-run false alarms, up to 5% misses", results, lambda runs: false_alarms(runs, 0.05), ".1%")


if __name__ == "__main__":
    main()
