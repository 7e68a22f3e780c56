"""An analysis on standard output and in files."""

import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

import orjson

from topicwire.analysis.result import Analysis
from topicwire.cli.output.messages import fail, say
from topicwire.domain.analysis import AnalysisSummary, DocumentMixture, TrendBin
from topicwire.reports.analysis import bin_name, left_out_note, trial_rows
from topicwire.text.inert import inert

_AS_LINE = orjson.OPT_APPEND_NEWLINE | orjson.OPT_UTC_Z
_BARS = " ▁▂▃▄▅▆▇█"
_TREND_CELLS = 20
_NARROWEST = 80


def write_summary(summary: AnalysisSummary) -> None:
    if sys.stdout.isatty():
        _write_table(summary)
    else:
        sys.stdout.buffer.write(orjson.dumps(summary, option=_AS_LINE))


def say_choices(summary: AnalysisSummary) -> None:
    """What the analysis decided by itself."""
    if note := left_out_note(summary):
        say(note)
    for topics, perplexity, coherence, mark in trial_rows(summary):
        say(f"{topics:>6}  {perplexity:>10}  {coherence:>9}  {mark}".rstrip())


def mixture_lines(mixtures: Iterable[DocumentMixture]) -> bytes:
    return b"".join(orjson.dumps(mixture, option=_AS_LINE) for mixture in mixtures)


def write_file(path: Path, content: bytes) -> None:
    try:
        path.write_bytes(content)
    except OSError as error:
        fail(f"{path}: {error.strerror}")


def write_tables(folder: Path, analysis: Analysis) -> None:
    try:
        analysis.to_csv(folder)
    except OSError as error:
        fail(f"{error.filename or folder}: {error.strerror}")


def _write_table(summary: AnalysisSummary) -> None:
    from rich.cells import set_cell_size

    rows = [("Topic", "Share", "Trend", "Peak", "Words")]
    for topic in summary.topics:
        peak = bin_name(topic.peak, summary.interval) if topic.peak else ""
        rows.append((str(topic.id), f"{topic.share:.1%}", _sparkline(topic.trend), peak, inert(", ".join(topic.words))))
    trends, peaks = (max(len(row[column]) for row in rows) for column in (2, 3))
    for number, share, trend, peak, words in rows:
        row = f"{number:>5}  {share:>6}  {trend:{trends}}  {peak:{peaks}}  {words}"
        print(set_cell_size(row, max(shutil.get_terminal_size().columns, _NARROWEST)).rstrip())


def _sparkline(trend: list[TrendBin]) -> str:
    step = len(trend) // _TREND_CELLS + 1
    cells = [sum(point.documents for point in trend[start : start + step]) for start in range(0, len(trend), step)]
    return "".join(_BARS[round(cell and (len(_BARS) - 1) * cell / max(cells))] for cell in cells)
