"""A limit on how long a process takes to stop."""

import logging
import os
from collections.abc import Callable
from threading import Timer

logger = logging.getLogger(__name__)

DRAIN_SECONDS = 5
# Under the ten seconds that Docker allows by default.
_DEADLINE_SECONDS = 8


def exit_by_deadline(clean_up: Callable[[], object] | None = None) -> None:
    """A thread that computes cannot be cancelled, and a Redis that hangs is slow to time out.

    Exiting without waiting for them is as safe as being killed: nothing is lost.
    """
    timer = Timer(_DEADLINE_SECONDS, _exit, [clean_up])
    timer.daemon = True
    timer.start()


def _exit(clean_up: Callable[[], object] | None) -> None:
    logger.warning(
        "Still busy after %d seconds. Stopping now; the work left will be taken up again.", _DEADLINE_SECONDS
    )
    try:
        if clean_up:
            clean_up()
    finally:
        os._exit(0)
