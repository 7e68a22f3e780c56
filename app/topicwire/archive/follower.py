"""Brings the database up to date with a stream's outbox.

A step stores some commits together with its *bookmark*, in one transaction. Only then are they dropped from the outbox.
So a crash repeats nothing, and of two processes that make the same step one is turned down.
"""

from collections.abc import Sequence

from topicwire.archive.apply import apply_changes
from topicwire.archive.changeset import Changeset
from topicwire.archive.database import Database
from topicwire.archive.setup import save_entries
from topicwire.archive.streams import find_stream, mark_deleted, open_stream, was_deleted
from topicwire.archive.view import StreamRow, View
from topicwire.store import setup
from topicwire.store.errors import ArchiveUnavailable, NeedsRepair, NotFound
from topicwire.store.journal import Position
from topicwire.store.outbox import Unstored, follow_outbox
from topicwire.store.pairing import is_deletion_noted
from topicwire.store.redis.connection import Store
from topicwire.store.streams import delete_stream


class DatabaseBehind(ArchiveUnavailable):
    """It lacks commits that have left the outbox."""

    def __init__(self, stream: str, has: int, trimmed: int) -> None:
        super().__init__(
            f"the database lacks commits {has + 1:,} to {trimmed:,} of stream {stream!r}, as after a restore from an "
            "older backup. Restore a later one, or run `topicwire rebuild` to see which documents are missing"
        )


class Follower:
    def __init__(self, store: Store, database: Database, stream: str) -> None:
        self._store, self._database, self._stream = store, database, stream

    async def follow(self, goal: int | None = None) -> None:
        """Until the database has the commit `goal`, or else all that is there. Raises `NotFound` or `NeedsRepair`."""
        row, unstored = await self.look()
        while unstored.commits or unstored.entries:
            stored = await self._database.call(self._store_step, row, unstored)
            if stored is None and await self._database.call(self._was_deleted, unstored.epoch):
                await delete_stream(self._store, self._stream, unstored.epoch)  # Redis has lost the deletion.
                raise self._no_stream()
            row, unstored = await self.look(stored, unstored.entries if stored else ())
            if goal is not None and row and row.sequence >= goal:
                return

    async def look(
        self, row: StreamRow | None = None, saved: Sequence[setup.Entry] = ()
    ) -> tuple[StreamRow | None, Unstored]:
        """The stream as the database has it, and what comes next. It writes there only if it finds a deletion."""
        row = row or await self._database.call(self._read_row)
        while True:
            epoch, bookmark = (row.epoch, Position(row.sequence, row.token)) if row else ("", Position())
            try:
                unstored = await follow_outbox(
                    self._store, self._stream, epoch, bookmark, row.topics if row else 0, saved
                )
                if unstored.commits is not None:
                    return row, unstored
            except NotFound:
                unstored = None
            # Another process may have moved the bookmark since it was read.
            if (present := await self._database.call(self._read_row)) != row:
                row = present
            elif row and (not unstored or unstored.epoch != epoch) and await is_deletion_noted(self._store, epoch):
                row = await self._database.call(self._delete_row, row)
            else:
                raise await self._trouble(row, unstored)

    async def _trouble(self, row: StreamRow | None, unstored: Unstored | None) -> Exception:
        if unstored is not None and bool(await self._database.call(self._was_deleted, unstored.epoch)):
            await delete_stream(self._store, self._stream, unstored.epoch)
            return (
                NeedsRepair(f"a deleted stream {self._stream!r} had come back: try again") if row else self._no_stream()
            )
        has = row.sequence if row and unstored and row.epoch == unstored.epoch else 0
        if unstored and unstored.trimmed > has:
            return DatabaseBehind(self._stream, has, unstored.trimmed)
        if not (row or unstored):
            return self._no_stream()
        return NeedsRepair(f"Redis has lost commits of stream {self._stream!r}, which is being rebuilt: try again soon")

    def _read_row(self) -> StreamRow | None:
        with self._database.reading() as connection:
            return find_stream(connection, self._stream)

    def _was_deleted(self, epoch: str) -> bool:
        with self._database.reading() as connection:
            return was_deleted(connection, epoch)

    def _delete_row(self, row: StreamRow) -> StreamRow | None:
        with self._database.writing() as connection:
            mark_deleted(connection, row)
            return find_stream(connection, self._stream)

    def _store_step(self, row: StreamRow | None, unstored: Unstored) -> StreamRow | None:
        """Gives None if the bookmark is no longer where it was."""
        dialect, commits = self._database.dialect, unstored.commits or []
        changesets = [Changeset.unpack(commit.effects) for commit in commits]
        with self._database.writing() as connection:
            if row:
                present = find_stream(connection, self._stream, locks=True)
            else:
                present = open_stream(connection, dialect, self._stream, unstored.epoch)
            if not present or (present.epoch, present.token) != (unstored.epoch, row.token if row else ""):
                return None
            view = View(connection, dialect, present)
            if commits:
                apply_changes(view, changesets, **commits[-1].position._asdict())
            save_entries(view, unstored.entries)
            return find_stream(connection, self._stream)

    def _no_stream(self) -> NotFound:
        return NotFound(f"there is no stream {self._stream!r}")
