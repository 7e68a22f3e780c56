"""What can go wrong with the record, in words that know nothing of Redis's client or the database's."""


class StoreError(Exception):
    """The message is fit to show to a caller."""


class StoreUnavailable(StoreError):
    """Redis cannot be reached or cannot serve now. A write may or may not have happened."""


class ArchiveUnavailable(StoreUnavailable):
    """The database is away, full or locked, or lacks something."""


class NeedsRepair(StoreUnavailable):
    """A stream is being migrated or rebuilt, or is about to be."""


class StoreFull(StoreError):
    """Redis has no room for this write."""


class UnusableStore(StoreError):
    """Waiting will not help: the data is of a newer format or damaged, or Redis may evict it."""


class Conflict(StoreError):
    """The journal's head is not where a commit expected it. Nothing was written."""


class NotFound(StoreError):
    """No such stream, topic or document."""


class InvalidCursor(StoreError):
    field = "after"

    def __init__(self) -> None:
        super().__init__("is not a cursor that this route has given")


class StaleExport(StoreError):
    field = "after"

    def __init__(self) -> None:
        super().__init__("the stream was restored or made again since this cursor: export it from the start")


class StaleCursor(StoreError):
    """An event cursor that the log does not hold. `nearest` is the best place to go on from."""

    def __init__(self, nearest: str) -> None:
        super().__init__("this cursor is older than the events kept, or unknown to this stream")
        self.nearest = nearest
