"""Answers on standard output: JSON Lines for programs, a table for people."""

import shutil
import sys
from collections.abc import Iterable
from dataclasses import fields
from operator import attrgetter
from zoneinfo import ZoneInfo

from topicwire.cli.batches import in_batches
from topicwire.cli.detection_run import Answer
from topicwire.cli.output.json_lines import json_line
from topicwire.cli.output.messages import say
from topicwire.domain.assignment import Assignment
from topicwire.text.inert import inert

_FIELDS = [field.name for field in fields(Assignment)]
_values_of = attrgetter(*_FIELDS)
_COLUMNS = {"Published": 16, "Topic": 8, "": 3, "Label": 24, "Headline": 200}
_NARROWEST = 80
_LINES_AT_ONCE = 100


def write_json_lines(answers: Iterable[Answer], *, final: bool, live: bool) -> None:
    # One write for many lines, since standard output may have no buffer.
    for batch in in_batches((_line_of(answer, final) for answer in answers), 1 if live else _LINES_AT_ONCE):
        sys.stdout.buffer.write(b"".join(batch))
        sys.stdout.flush()


def _line_of(answer: Answer, final: bool) -> bytes:
    record = dict(zip(_FIELDS, _values_of(answer.assignment), strict=True))
    if final:
        record["current_topic_id"] = answer.current_topic_id
        record["current_storyline_id"] = answer.current_storyline_id
    return json_line(record)


def write_table(answers: Iterable[Answer], zone: ZoneInfo) -> None:
    """Row by row, so that it suits endless input too. Storylines and their topics are numbered as they appear."""
    numbers: dict[str, str] = {}
    storylines: dict[str | None, tuple[int, int]] = {}
    count = 0
    _write_row(_COLUMNS)
    for answer in answers:
        assignment, topic_id = answer.assignment, answer.current_topic_id
        is_first = topic_id is not None and topic_id not in numbers
        published = f"{answer.published_at.astimezone(zone):%Y-%m-%d %H:%M}" if answer.published_at else ""
        if topic_id and is_first:
            storyline, topics = storylines.get(answer.current_storyline_id, (len(storylines) + 1, 0))
            storylines[answer.current_storyline_id] = storyline, topics + 1
            numbers[topic_id] = f"{storyline}.{topics + 1}"
        number = numbers[topic_id] if topic_id else "-"
        _write_row([published, number, "new" if is_first else "", assignment.label or "", answer.opening])
        for warning in assignment.warnings:
            say(f"warning: {assignment.id}: {warning.detail}")
        count += 1
    say(f"Documents: {count:,}. Topics: {len(numbers):,}. Storylines: {len(storylines):,}.")


def _write_row(cells: Iterable[str]) -> None:
    from rich.cells import cell_len, set_cell_size  # Chinese characters and emoji are two cells wide

    def fitted(text: str, width: int) -> str:
        return set_cell_size(text, width) if cell_len(text) <= width else set_cell_size(text, width - 1) + "…"

    row = "  ".join(fitted(inert(cell), width) for cell, width in zip(cells, _COLUMNS.values(), strict=True))
    print(fitted(row.rstrip(), max(shutil.get_terminal_size().columns, _NARROWEST)).rstrip())
