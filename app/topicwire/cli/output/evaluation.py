"""A comparison on standard output, and its plot in a file."""

import sys
from pathlib import Path
from typing import Any

import orjson

from topicwire.cli.output.messages import fail
from topicwire.evaluation.comparison import Comparison
from topicwire.evaluation.plot import det_page, det_svg


def write_comparison(comparison: Comparison) -> None:
    write_figures(comparison.figures(), comparison.caption(), comparison.table())


def write_figures(figures: dict[str, Any], caption: str, rows: list[list[str]]) -> None:
    if sys.stdout.isatty():
        _write_table(caption, rows)
    else:
        sys.stdout.buffer.write(orjson.dumps(figures, option=orjson.OPT_APPEND_NEWLINE))


def write_plot(comparison: Comparison, path: Path, title: str) -> None:
    is_image = path.suffix.lower() == ".svg"
    text = det_svg([result.card for result in comparison.results]) if is_image else det_page(comparison, title)
    try:
        path.write_text(text, encoding="utf-8", errors="replace")
    except OSError as error:
        fail(f"{path}: {error.strerror}")


def _write_table(caption: str, rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    print(caption, end="\n\n")
    for name, *cells in rows:
        print(name.ljust(widths[0]), *map(str.rjust, cells, widths[1:]), sep="  ")
