"""The streams that the weights are fitted and judged on, and free runs over them."""

import random
import re
import sys
from collections.abc import Collection, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path
from zoneinfo import ZoneInfo

from topicwire.detection.scoring.weights import Weights
from topicwire.domain.settings import StreamSettings
from topicwire.evaluation.fitting.procedure import Recordings
from topicwire.evaluation.fitting.recording import Recording, recorded_run
from topicwire.evaluation.fitting.views import VIEWS, Labelled
from topicwire.evaluation.scorecard import Run, Scorecard, score_run
from topicwire.sources.files import DocumentReader
from topicwire.sources.labels import Labels

EVENT = ("politics", "shootings", "lookalikes", "headlines", "outlets")
STAGGERED = ("staggered", "staggered-headlines")
# After each colon comes a view from `topicwire.evaluation.fitting.views`.
DERIVED = (
    "politics:titles",
    "shootings:titles",
    "shootings:undated",
    "headlines:thinned",
    "outlets:dominated",
    "staggered:titles",
    "staggered:teasers:thinned",
    "staggered:slowed",
    "staggered-headlines:thinned",
    "staggered-headlines:titles:slowed",
    "dense:titles",
    "dense",
    "language-pairs",
    "tickers",
    "tickers:titles",
)
# Only these two have both real first stories to tell apart and too little to tell them by.
SHARES = dict.fromkeys(DERIVED, 0.5) | {"politics": 2.0, "staggered-headlines": 1.5, "dense:titles": 0.2}

_TICKER = re.compile(r"<([^<>]+)>")
_TICKER_DOCUMENTS = 3000

Round = dict[str, Recording]


@cache
def stream_named(data: Path, name: str) -> Labelled:
    base, *views = name.split(":")
    stream = _tickers(data) if base == "tickers" else _read(data / "labelled" / f"{base}.jsonl.gz")
    for view in views:
        stream = VIEWS[view](stream, random.Random(1))
    return stream


def run_all(pool: ProcessPoolExecutor, data: Path, names: Collection[str], fit: Weights) -> Round:
    return dict(zip(names, pool.map(partial(_run, data, fit), names), strict=True))


def weighted(rounds: Sequence[Round], shares: dict[str, float] = SHARES) -> Recordings:
    return [(recording, shares.get(name, 1.0)) for runs in rounds for name, recording in runs.items()]


def scorecard(data: Path, name: str, recording: Recording) -> Scorecard:
    stories = {document.id: label for document, label in stream_named(data, name)}
    return score_run(Run("dpm", 0.0, recording.assignments, recording.final_topics, 0.0), stories)


def _run(data: Path, fit: Weights, name: str) -> Recording:
    return recorded_run(stream_named(data, name), StreamSettings(), fit)


@cache
def _read(path: Path) -> Labelled:
    labels = Labels()
    reader = DocumentReader(ZoneInfo("UTC"), partial(print, file=sys.stderr), on_record=labels.read)
    return [(document, labels.stories.get(document.id, "")) for document in reader.read_files([path])]


def _tickers(data: Path) -> Labelled:
    """Templated company news, labelled by rule: one ticker in the title within one fortnight is one story."""
    return [
        (document, f"{ticker[1]} {document.published_at.toordinal() // 14}")
        for document, _ in _read(data / "corpora" / "reuters-1987.jsonl.gz")
        if document.published_at and (ticker := _TICKER.search(document.title))
    ][:_TICKER_DOCUMENTS]
