"""The files in a folder, and the fields that their paths give to their records."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path, PurePath
from urllib.parse import unquote

from topicwire.sources.fields import find_parts, usual_part
from topicwire.sources.input_record import InputRecord

# What systems hide, and what Spark and pyarrow leave beside a table's files.
_HIDDEN = re.compile(r"\.(?!\.$).*|~\$.*|__MACOSX.*|_SUCCESS|_metadata|_common_metadata", re.DOTALL)
_PARTITION = re.compile(r"(\w[\w -]*)=(?!__HIVE_DEFAULT_PARTITION__)(.+)")


def is_hidden(path: PurePath) -> bool:
    return any(map(_HIDDEN.fullmatch, path.parts))


def files_in(root: Path, on_skip: Callable[[str, str], None]) -> Iterator[Path]:
    """At any depth. Links to folders are followed last, so that a folder is read once and under its own name."""
    waiting, read = deque([root]), set[Path]()
    while waiting:
        folder = waiting.popleft()
        if (real := folder.resolve()) in read or real in root.resolve().parents:
            on_skip(str(folder), f"it leads to {real}, which is being read or holds the folder that is")
            continue
        read.add(real)
        for path in sorted(folder.iterdir()):
            if _HIDDEN.fullmatch(path.name):
                continue
            if path.is_file():
                yield path
            elif not path.is_dir():
                on_skip(str(path), "it is a broken link" if not path.exists() else "it is neither a file nor a folder")
            elif path.is_symlink():
                waiting.append(path)
            else:
                waiting.appendleft(path)


def with_partitions(entries: Iterable[InputRecord], name: str) -> Iterator[InputRecord]:
    """A partitioned table keeps some of its columns only in its folders' names. A record's own fields come first.

    >>> [entry.record for entry in with_partitions([InputRecord(1, {"title": "A"})], "news/date=2026-03-02/0.parquet")]
    [{'date': '2026-03-02', 'title': 'A'}]
    """
    columns = {
        found[1]: unquote(found[2]) for part in PurePath(name).parent.parts if (found := _PARTITION.fullmatch(part))
    }
    if columns.keys() >= {"year", "month", "day"}:
        columns.setdefault("date", "{year}-{month}-{day}".format_map(columns))
    for entry in entries:
        if columns and isinstance(entry.record, dict) and not entry.has_own_names:
            own = find_parts(entry.record, {})
            added = {column: value for column, value in columns.items() if usual_part(column) not in own}
            yield entry._replace(record=added | entry.record)
        else:
            yield entry
