"""All that a worker does. A new duty is a module, and a line in one of these tables."""

from collections.abc import Awaitable, Callable, Coroutine

from topicwire.service.feeds.poll import poll
from topicwire.service.jobs.lifecycle import JOB_TASK
from topicwire.service.service import Service
from topicwire.service.webhooks.delivery import deliver
from topicwire.store.streams import StreamRecord
from topicwire.worker import feeds, jobs, schedules, upkeep, vectors, webhooks

# Every worker calls these for the streams on its agenda. They must be quick: they queue tasks for what is due.
# Each returns the time at which it must be called again if nothing is written to the stream.
CHECKS: list[Callable[[Service, StreamRecord], Awaitable[float]]] = [
    jobs.check,
    upkeep.check,
    feeds.check,
    vectors.check,
    webhooks.check,
    schedules.check,
]

# One worker at a time runs a task, given its stream and subject. It may be run again after any interruption.
TASKS: dict[str, Callable[[Service, str, str], Coroutine[None, None, None]]] = {
    JOB_TASK: jobs.run,
    feeds.TASK: poll,
    webhooks.TASK: deliver,
    schedules.TASK: schedules.run,
    upkeep.TASK: upkeep.run,
    vectors.TASK: vectors.run,
}
