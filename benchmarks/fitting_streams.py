"""The streams that the weights are fitted and judged on, and free runs over them.

A name is a file in DATA/labelled. After each colon comes a view from `topicwire.evaluation.fitting.views`.
"""

import random
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

from topicwire.detection.scoring.weights import FEATURES, Weights
from topicwire.domain.settings import StreamSettings
from topicwire.evaluation.fitting.cases import Cases, joined
from topicwire.evaluation.fitting.recording import Post, Recording, recorded_replay
from topicwire.evaluation.fitting.views import SHORT_VIEWS, VIEWS, Labelled
from topicwire.evaluation.scorecard import Run, score_both_levels
from topicwire.sources.files.reader import DocumentReader
from topicwire.sources.labels import Labels
from topicwire.text.prepared import Languages, prepare

# Streams of the same weeks, or with the same documents, share stories. So they are left out of a fit together.
FOLDS = (
    ("feeds-world", "feeds-tech", "feeds-polish", "feeds-all", "shootings"),
    ("feeds-june", "feeds-tech-june", "feeds-korean", "headlines", "staggered-headlines"),
    ("feeds-march", "feeds-weeks", "reuters-events", "tickers", "politics"),
    ("feeds-few", "feeds-polish-may", "feeds-chinese", "dense-events", "lookalikes", "outlets", "staggered"),
)
REAL = tuple(sorted(name for fold in FOLDS for name in fold if name.startswith("feeds-") or name.endswith("-events")))
EVENT = ("politics", "shootings", "lookalikes", "headlines", "outlets")
STAGGERED = ("staggered", "staggered-headlines")


class Shares(NamedTuple):
    """How much a stream counts in the fit of topics, and in that of storylines."""

    topics: float
    storylines: float


SHARES = {
    **dict.fromkeys(REAL, Shares(1, 1)),
    **{f"{name}:titles": Shares(0.3, 0.3) for name in ("feeds-world", "feeds-tech-june", "feeds-polish-may")},
    **{f"{name}:titles": Shares(0.3, 0.3) for name in ("feeds-march", "dense-events", "reuters-events")},
    **{f"{name}:teasers": Shares(0.3, 0.3) for name in ("feeds-all", "dense-events", "reuters-events")},
    **{f"{name}:unsourced": Shares(0.3, 0.3) for name in ("feeds-tech", "feeds-june", "feeds-weeks", "dense-events")},
    **{f"{name}:timeless": Shares(0.3, 0.3) for name in ("feeds-world", "feeds-korean", "feeds-few")},
    **{f"{name}:searches": Shares(0.12, 0) for name in REAL},
    **{f"{name}:samples": Shares(0.1, 0) for name in REAL},
    **{f"{name}:titles:unsourced": Shares(0.3, 0.3) for name in ("feeds-world", "feeds-march", "feeds-chinese")},
    **{f"{name}:stretched": Shares(0.4, 0.4) for name in ("feeds-world", "feeds-june", "feeds-march", "dense-events")},
    **{f"{name}:twinned": Shares(0.3, 0.3) for name in ("feeds-tech", "reuters-events", "dense-events")},
    **{f"{name}:titles:twinned": Shares(0.3, 0.3) for name in ("feeds-june", "feeds-few")},
    # Their labels are events, and say nothing of storylines.
    **dict.fromkeys(("politics", "tickers"), Shares(0.5, 0)),
    "politics:titles": Shares(0.2, 0),
    "shootings": Shares(0.7, 0.3),
    "lookalikes": Shares(0.4, 0.2),
    # Their stories are wider than events.
    **dict.fromkeys(("outlets", "staggered", "headlines", "staggered-headlines"), Shares(0.15, 0.5)),
}

_TICKER = re.compile(r"<([^<>]+)>")
_TICKER_DOCUMENTS = 3000


class Lessons(NamedTuple):
    """The cases that one stream gave each network."""

    documents: Cases
    pairs: Cases
    storylines: Cases


def base_of(name: str) -> str:
    return name.partition(":")[0]


@cache
def stream_named(data: Path, name: str) -> Labelled:
    base, *views = name.split(":")
    stream = _tickers(data) if base == "tickers" else _read(data / "labelled" / f"{base}.jsonl.gz")[0]
    for view in views:
        stream = VIEWS[view](stream, random.Random(name))
    return stream


def storylines_of(data: Path, name: str) -> dict[str, str]:
    """By id. A story that names no storyline is one by itself."""
    named = {} if (base := base_of(name)) == "tickers" else _read(data / "labelled" / f"{base}.jsonl.gz")[1]
    return {document.id: named.get(document.id, label) for document, label in stream_named(data, base)}


def fold_of(name: str) -> int:
    return next(number for number, fold in enumerate(FOLDS) if base_of(name) in fold)


def each(pool: Executor, work: Callable, data: Path, weights: Sequence[Weights], names: Iterable[str]) -> dict:
    """`lessons_of` or `figures_of` some streams, by name. There are weights for each fold."""
    names = list(names)
    results = pool.map(partial(work, data), [weights[fold_of(name)] for name in names], names)
    return dict(zip(names, results, strict=True))


def lessons_of(data: Path, weights: Weights, name: str) -> Lessons:
    whole, _, last = name.rpartition(":")
    if last in SHORT_VIEWS:
        streams = SHORT_VIEWS[last](stream_named(data, whole), random.Random(name))
    else:
        streams = [stream_named(data, name)]
    storylines = storylines_of(data, name)
    runs = [run_of(stream, weights, storylines) for stream in streams]
    return Lessons(*(joined([getattr(run, part) for run in runs]) for part in FEATURES))


def figures_of(data: Path, weights: Weights, name: str) -> dict[str, float]:
    stream, storylines = stream_named(data, name), storylines_of(data, name)
    return figures(stream, storylines, run_of(stream, weights, storylines))


def run_of(stream: Labelled, weights: Weights, storylines: Mapping[str, str]) -> Recording:
    posts = (Post(prepare(document, Languages())) for document, _ in stream)
    stories = {document.id: label for document, label in stream}
    by_story = {label: storylines[id] for id, label in stories.items() if id in storylines}
    affairs = {id: by_story.get(label, label) for id, label in stories.items()}
    return recorded_replay(posts, stories, StreamSettings(), weights, affairs)


def figures(stream: Labelled, storylines: Mapping[str, str], run: Recording) -> dict[str, float]:
    """docs/results.md defines them."""
    stories = {document.id: label for document, label in stream}
    result = Run("dpm", 0.0, run.assignments, run.final_topics, 0.0, run.final_storylines)
    card = score_both_levels(result, stories, storylines)
    repeats, covered = _told(stream, stories, [one.story for one in run.announcements])
    reopened, opened = _told(stream, storylines, [one.storyline for one in run.announcements if not one.is_follow_up])
    scores = ("online_f1", "final_f1", "storyline_f1", "strangers", "lumps", "min_cost")
    told = {"repeats": repeats, "covered": covered, "reopened": reopened, "opened": opened}
    return {name: getattr(card, name) for name in scores} | told


def _told(stream: Labelled, labels: Mapping[str, str], announced: list[str | None]) -> tuple[float, float]:
    """The share of announcements that repeat a label, and the share of labels with three sources that got one."""
    sources = defaultdict(set)
    for document, _ in stream:
        sources[labels[document.id]].add(document.source or document.id)
    due, told = {label for label, names in sources.items() if len(names) >= 3}, set(announced)
    return (len(announced) - len(told)) / max(len(announced), 1), len(due & told) / max(len(due), 1)


@cache
def _read(path: Path) -> tuple[Labelled, dict[str, str]]:
    labels = Labels()
    reader = DocumentReader(ZoneInfo("UTC"), partial(print, file=sys.stderr), on_record=labels.read)
    return [(one, labels.stories.get(one.id, "")) for one in reader.read_files([path])], labels.storylines


def _tickers(data: Path) -> Labelled:
    """Templated company news, labelled by rule: one ticker in the title within one fortnight is one story."""
    return [
        (document, f"{ticker[1]} {document.published_at.toordinal() // 14}")
        for document, _ in _read(data / "corpora" / "reuters-1987.jsonl.gz")[0]
        if document.published_at and (ticker := _TICKER.search(document.title))
    ][:_TICKER_DOCUMENTS]
