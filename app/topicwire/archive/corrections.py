"""Editors' merges and splits, kept as examples for tuning."""

from datetime import datetime
from typing import NamedTuple

import orjson

from topicwire.archive.view import View

_OWN = "FROM topicwire_corrections WHERE stream_id = :stream"


class Correction(NamedTuple):
    """Two sets of documents were put together, or apart. Each side has the digests of a few of them, and no words."""

    is_merge: bool
    sides: list[list[str]]
    made_at: datetime

    def pack(self) -> tuple[float, str]:
        return self.made_at.timestamp(), orjson.dumps(self._asdict()).decode()


def count_corrections(view: View) -> int:
    return int(view.column(f"SELECT count(*) {_OWN}")[0])


def read_corrections(view: View) -> list[Correction]:
    """Oldest first."""
    records = map(orjson.loads, view.column(f"SELECT correction {_OWN} ORDER BY made_at"))
    return [Correction(one["is_merge"], one["sides"], datetime.fromisoformat(one["made_at"])) for one in records]
