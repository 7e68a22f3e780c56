"""Streams of any size and rate, remixed from the real corpora.

An edition is the whole corpus with other names in it, so each one brings topics and words of its own. Its sentences
are also turned by a few words, since text that is repeated word for word would be set aside cheaply as a copy.
"""

import gzip
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path
from typing import Any

Record = dict[str, Any]

_NAME = re.compile(r"\b[A-Z][A-Za-z]{3,}")
_SENTENCE = re.compile(r"(?<=[.!?])\s+")
# Names in more of the documents than this, such as countries and weekdays, are in every edition.
_HOUSEHOLD_SHARE = 0.01
_START = datetime(2020, 1, 6, tzinfo=UTC)


@cache
def corpus(data: Path, name: str) -> list[Record]:
    with gzip.open(corpus_file(data, name)) as lines:
        return [record for record in map(json.loads, lines) if record["title"] or record["text"]]


def corpus_file(data: Path, name: str) -> Path:
    return data / "corpora" / f"{name}.jsonl.gz"


def mixed(data: Path, count: int) -> list[Record]:
    """One long article to every two wire stories, each corpus in its own order."""
    long, short = iter(corpus(data, "longform")), iter(corpus(data, "reuters-1987"))
    return [next(short if number % 3 else long) for number in range(count)]


def side_by_side(base: list[Record], editions: int, per_day: float) -> Iterator[Record]:
    """A stream as many times as dense as the base, with as many times the topics."""
    editor = _Editor(base)
    return _timed((editor.edit(record, edition) for record in base for edition in range(editions)), per_day)


def end_to_end(base: list[Record], editions: int, per_day: float) -> Iterator[Record]:
    """A stream as many times as long as the base."""
    editor = _Editor(base)
    return _timed((editor.edit(record, edition) for edition in range(editions) for record in base), per_day)


def write(records: Iterable[Record], path: Path) -> Path:
    with path.open("w") as lines:
        lines.writelines(json.dumps(record) + "\n" for record in records)
    return path


def _timed(records: Iterable[Record], per_day: float) -> Iterator[Record]:
    for number, record in enumerate(records):
        moment = _START + timedelta(days=number / per_day)
        yield record | {"id": str(number), "published_at": moment.isoformat(timespec="seconds")}


class _Editor:
    def __init__(self, base: list[Record]) -> None:
        uses = Counter(name for record in base for name in set(_NAME.findall(f"{record['title']} {record['text']}")))
        self._household = {name for name, count in uses.items() if count > _HOUSEHOLD_SHARE * len(base)}

    def edit(self, record: Record, edition: int) -> Record:
        title, text = (self._edited(record[part], edition) if edition else record[part] for part in ("title", "text"))
        return {"title": title, "text": text, "source": record.get("source")}

    def _edited(self, text: str, edition: int) -> str:
        mark = "bcdfghjklm"[edition % 10] + "aoiuy"[edition // 10]
        renamed = _NAME.sub(lambda name: name[0] if name[0] in self._household else _marked(name[0], mark), text)
        return " ".join(_turned(sentence, edition) for sentence in _SENTENCE.split(renamed))


def _marked(name: str, mark: str) -> str:
    return name[:2] + (mark.upper() if name.isupper() else mark) + name[2:]


def _turned(sentence: str, edition: int) -> str:
    """The first and last words stay, for their capital and full stop."""
    words = sentence.split()
    inner = words[1:-1]
    cut = edition % len(inner) if inner else 0
    return " ".join([*words[:1], *inner[cut:], *inner[:cut], *words[1:][-1:]])
