"""What can go wrong with the record, in words that know nothing of Redis's client."""


class StoreError(Exception):
    """The message is fit to show to a caller."""


class StoreUnavailable(StoreError):
    """Redis cannot be reached or cannot serve now. A write may or may not have happened."""


class ShelfUnavailable(StoreUnavailable):
    """What was asked for has left Redis, and the archive cannot give it now. Nothing was written."""


class StoreFull(StoreError):
    """Redis has no room for this write."""


class UnusableStore(StoreError):
    """Waiting will not help: the data is of a newer format or damaged, or Redis may evict it."""


class Conflict(StoreError):
    """The journal's head is not where a commit expected it. Nothing was written."""


class NotFound(StoreError):
    """No such stream, topic or document."""


class StaleCursor(StoreError):
    """An event cursor that the log does not hold. `nearest` is the best place to go on from."""

    def __init__(self, nearest: str) -> None:
        super().__init__("this cursor is older than the events kept, or unknown to this stream")
        self.nearest = nearest
