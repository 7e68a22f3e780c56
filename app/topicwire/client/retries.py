"""When to try again. A post is safe to repeat: the service knows a document by its id."""

import random
import time
from collections.abc import Callable

from topicwire.client.errors import ServiceError

OnRetry = Callable[[ServiceError], None]

_TEMPORARY_STATUSES = (None, 408, 429, 500, 502, 503, 504)
_FIRST_PAUSE = 0.25
_LONGEST_PAUSE = 5.0


def is_temporary(error: ServiceError) -> bool:
    return error.status in _TEMPORARY_STATUSES and error.code != "store_unusable"


class Patience:
    """Pauses between the tries of one request, and gives up `seconds` after the first of a run of failures.

    A request that is not repeatable is tried again only while it is certain that no try has worked.
    """

    def __init__(self, seconds: float, on_retry: OnRetry | None, is_repeatable: bool = True) -> None:
        self.seconds = seconds
        self._on_retry = on_retry
        self._is_repeatable = is_repeatable
        # Whether the service may have carried out a try that failed.
        self.may_have_worked = False
        self.renew()

    def renew(self) -> None:
        self._failing_since: float | None = None
        self._pause = _FIRST_PAUSE

    def wait_or_raise(self, error: ServiceError, retry_after: float = 0) -> None:
        is_first = self._failing_since is None
        if self._failing_since is None:
            self._failing_since = time.monotonic()
        left = self._failing_since + self.seconds - time.monotonic()
        if not is_temporary(error) or left <= retry_after:
            raise error from None
        if self.may_have_worked and not self._is_repeatable:
            raise error from None
        if is_first and self._on_retry:
            self._on_retry(error)
        # Random, so that clients which lost one server together do not all come back together.
        time.sleep(min(left, max(retry_after, self._pause * random.uniform(0.5, 1))))
        self._pause = min(2 * self._pause, _LONGEST_PAUSE)
