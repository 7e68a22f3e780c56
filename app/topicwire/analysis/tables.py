"""An analysis as tables, each a dictionary of columns."""

import codecs
import csv
import errno
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from topicwire.analysis.corpus import Catalogue
from topicwire.domain.analysis import AnalysisSummary, TableName
from topicwire.text.spreadsheet import as_text

Columns = dict[str, Sequence[Any] | NDArray[Any]]

_FIRST_COLUMNS: dict[TableName, bytes] = {
    "topics": b"topic,label,size,share,",
    "trends": b"topic,label,start,documents,",
    "documents": b"id,headline,published_at,topic,",
    "words": b"word,count,topic_0",
}


def topics_table(summary: AnalysisSummary) -> Columns:
    topics = summary.topics
    return {
        "topic": [topic.id for topic in topics],
        **{name: [getattr(topic, name) for topic in topics] for name in ("label", "size", "share", "coherence")},
        "peak": [_in_utc(topic.peak) for topic in topics],
        "words": [", ".join(topic.words) for topic in topics],
    }


def trends_table(summary: AnalysisSummary) -> Columns:
    rows = [(topic, point) for topic in summary.topics for point in topic.trend]
    return {
        "topic": [topic.id for topic, _ in rows],
        "label": [topic.label for topic, _ in rows],
        "start": [_in_utc(point.start) for _, point in rows],
        "documents": [point.documents for _, point in rows],
        "share": [point.share for _, point in rows],
    }


def documents_table(catalogue: Catalogue, main_topics: NDArray[np.int16], weights: NDArray[np.floating]) -> Columns:
    """A main topic of -1 means none."""
    return {
        "id": catalogue.ids,
        "headline": catalogue.headlines,
        "published_at": [catalogue.published_at(row) for row in range(len(catalogue.ids))],
        "topic": main_topics.astype(np.int64),
        **_by_topic(weights.T),
    }


def words_table(words: list[str], uses: NDArray[np.int64], topic_words: NDArray[np.floating]) -> Columns:
    return {"word": words, "count": uses, **_by_topic(topic_words)}


def table_paths(folder: Path) -> dict[TableName, Path]:
    """The user did not choose these names, so only an earlier analysis's tables may be replaced."""
    paths = {name: folder / f"{name}.csv" for name in _FIRST_COLUMNS}
    for name, path in paths.items():
        if path.is_file():
            with path.open("rb") as file:
                start = file.read(100).removeprefix(codecs.BOM_UTF8)
            if start and not start.startswith(_FIRST_COLUMNS[name]):
                cause = "is not a table of an analysis, and would be overwritten: choose another folder"
                raise FileExistsError(errno.EEXIST, cause, str(path))
    return paths


def write_csv(columns: Columns, path: Path) -> None:
    # Without the mark that this encoding begins with, Excel does not read UTF-8.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        writer.writerows(map(_cell, row) for row in zip(*columns.values(), strict=True))


def _by_topic(rows: NDArray[np.floating]) -> Columns:
    return {f"topic_{topic}": np.array(row) for topic, row in enumerate(rows)}


def _in_utc(moment: datetime | None) -> datetime | None:
    """A column has one zone, and a loaded analysis knows only each time's offset."""
    return moment and moment.astimezone(UTC)


def _cell(value: object) -> object:
    if isinstance(value, float):
        return f"{value:.6g}"
    return value.isoformat() if isinstance(value, datetime) else as_text(value)
