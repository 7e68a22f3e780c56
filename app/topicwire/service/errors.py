"""Why the service turns a request down. The store's errors are here too, for callers that must not import it."""

from topicwire.store.errors import ArchiveUnavailable as ArchiveUnavailable
from topicwire.store.errors import InvalidCursor as InvalidCursor
from topicwire.store.errors import NeedsRepair as NeedsRepair
from topicwire.store.errors import NotFound as NotFound
from topicwire.store.errors import StaleCursor as StaleCursor
from topicwire.store.errors import StaleExport as StaleExport
from topicwire.store.errors import StoreError as StoreError
from topicwire.store.errors import StoreFull as StoreFull
from topicwire.store.errors import StoreUnavailable as StoreUnavailable
from topicwire.store.errors import UnusableStore as UnusableStore


class Refusal(Exception):
    """Raised before anything has changed. The message is fit to show to a caller."""


class Overloaded(Refusal):
    """Too many documents or jobs are waiting already."""


class QueryTooSlow(Refusal):
    field = "q"


class SettingIsFixed(Refusal):
    def __init__(self, field: str) -> None:
        super().__init__("cannot change once a stream has documents")
        self.field = field


class InvalidSettings(Refusal):
    def __init__(self, field: str | None, cause: str) -> None:
        super().__init__(cause)
        self.field = field


class CannotCorrect(Refusal):
    """An editor's merge or split does not fit the topics as they are."""


class UnusableWeights(Refusal):
    """They are not a weights file, or do not suit the stream."""


class DocumentErased(Refusal):
    field = "id"

    def __init__(self) -> None:
        super().__init__("this document was deleted and stays so: give it another id to post it again")


class InvalidUrl(Refusal):
    field = "url"


class UnknownChannel(Refusal):
    field = "channel"


class ChannelNotAllowed(Refusal):
    field = "channel"

    def __init__(self) -> None:
        super().__init__("this key may not send to this channel: ask the operator for a key whose `channels` name it")


class ChannelFailed(Refusal):
    """It did not take a briefing."""


class NoSubject(Refusal):
    field = "watch"

    def __init__(self) -> None:
        super().__init__("the schedule's watches were deleted: give it others, or delete it")


class InvalidFields(Refusal):
    """A webhook's or a schedule's settings do not go together."""

    def __init__(self, field: str, cause: str) -> None:
        super().__init__(cause)
        self.field = field


class PrivateAddress(Refusal):
    field = "url"


class LimitReached(Refusal):
    """There are as many of something, such as a stream's feeds, as there may be."""


class AnalysisTooLarge(Refusal):
    """It would need more memory than a worker may give it."""


class InvalidPeriod(Refusal):
    def __init__(self, field: str, cause: str) -> None:
        super().__init__(cause)
        self.field = field


class EmptyPeriod(InvalidPeriod):
    def __init__(self) -> None:
        super().__init__("until", "must be later than since")


class NoResult(Refusal):
    """The analysis has not finished, or did not succeed."""
