from dataclasses import dataclass, field
from zoneinfo import ZoneInfo

import pytest

from topicwire.sources.files.reader import DocumentReader
from topicwire.sources.formats.choice import ReadOptions


@dataclass
class Reading:
    documents: list = field(default_factory=list)
    rejections: list = field(default_factory=list)
    warnings: list = field(default_factory=list)
    notes: list = field(default_factory=list)

    def column(self, name):
        return [getattr(document, name) for document in self.documents]

    @property
    def dates(self):
        return [date and f"{date:%Y-%m-%d %H:%M}" for date in self.column("published_at")]

    @property
    def complaints(self):
        return "\n".join(map(str, [*self.rejections, *self.warnings]))


@pytest.fixture
def reading(tmp_path):
    """Reads a path, or the content of a file."""

    def read(given, zone="UTC", **options):
        if isinstance(given, str | bytes):
            (tmp_path / "news").write_bytes(given.encode() if isinstance(given, str) else given)
            given = tmp_path / "news"
        result = Reading()
        listeners = {"on_warning": result.warnings.append, "on_note": result.notes.append}
        reader = DocumentReader(ZoneInfo(zone), result.rejections.append, options=ReadOptions(**options), **listeners)
        result.documents = reader.read_files([given])
        return result

    return read
