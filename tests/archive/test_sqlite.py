"""SQLite has the only copy of a document."""

import asyncio
from contextlib import closing

import pytest

from topicwire.archive.database import Database
from topicwire.archive.dialects.sqlite import Sqlite
from topicwire.store.errors import ArchiveUnavailable


@pytest.mark.parametrize("name", ["archive.sqlite", "link.sqlite"])
def test_nothing_is_written_between_a_commit_and_the_end_of_its_checkpoint(tmp_path, monkeypatch, name):
    """Such a write is what SQLite's WAL-reset bug needs."""
    monkeypatch.setattr("topicwire.archive.dialects.sqlite.PATIENCE_SECONDS", 0.05)
    (tmp_path / "link.sqlite").symlink_to("archive.sqlite")
    with closing(Sqlite(tmp_path / "archive.sqlite")) as first, closing(Sqlite(tmp_path / name)) as second:
        one, other = Database(first, upgrade=None), Database(second, upgrade=None)
        with one.writing() as connection:
            connection.exec_driver_sql("COMMIT")  # SQLite's own lock is free now, as it is during a checkpoint.
            with pytest.raises(ArchiveUnavailable, match="locked"), other.writing():
                pass
            with pytest.raises(ArchiveUnavailable, match="locked"):
                asyncio.run(other.purge(and_then=None))
            with other.reading() as reader:
                assert reader.exec_driver_sql("SELECT erasures FROM topicwire_archive").scalar() == 0
        with other.writing() as connection:
            assert connection.exec_driver_sql("UPDATE topicwire_archive SET erasures = 1").rowcount == 1


def test_commits_and_checkpoints_wait_for_the_disk(tmp_path):
    with closing(Sqlite(tmp_path / "archive.sqlite")) as sqlite, sqlite.writing() as connection:
        names = ("synchronous", "fullfsync", "checkpoint_fullfsync")
        assert [connection.exec_driver_sql(f"PRAGMA {name}").scalar() for name in names] == [2, 1, 1]
