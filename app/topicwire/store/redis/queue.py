"""Hands tasks to workers, through pydocket. It is no record: whatever it loses is found and queued again."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from datetime import timedelta
from time import monotonic, time
from typing import Any

from docket import Docket, Worker
from redis.exceptions import RedisError

from topicwire.store.errors import UnusableStore
from topicwire.store.redis.clients import TIMEOUT_SECONDS
from topicwire.store.redis.connection import Store
from topicwire.store.redis.failures import translated, translation
from topicwire.store.redis.layout import OUTBOUND_QUEUE_NAME, QUEUE_NAME
from topicwire.store.wall_clock import HARMLESS_SECONDS

# Takes a task's name, its stream, and what in the stream it is about.
Handler = Callable[[str, str, str], Awaitable[None]]

_FUNCTION = "task"
_CONCURRENCY = 16
_OUTBOUND_CONCURRENCY = 512
# A task needs a connection as it begins and ends, and all may do so at once. These are for the worker's own commands.
_SPARE_CONNECTIONS = 100
# Tasks begin so many at a time, so that few of those connections are ever opened.
_TAKEN_AT_ONCE = 16
_RETRY_SECONDS = 1
_MOST_PENDING = 5000
# A failure that has not come again for so long is over. It is more than the default pause between a worker's rounds.
_FAILURE_SECONDS = 10

# While Redis is away it warns several times a second, with tracebacks. `Queue.work` reports that once.
logging.getLogger("docket").setLevel(logging.ERROR)


class Queue:
    """Connects when first used. Tasks that wait for others' servers have a wide, outbound queue to themselves."""

    def __init__(self, url: str, is_outbound: bool = False) -> None:
        self._concurrency = _OUTBOUND_CONCURRENCY if is_outbound else _CONCURRENCY
        # pydocket takes the size of its pool only from the URL, where an option's first value counts.
        address, _, options = url.partition("?")
        url = f"{address}?max_connections={self._concurrency + _SPARE_CONNECTIONS}&{options}".removesuffix("&")
        self._docket = Docket(OUTBOUND_QUEUE_NAME if is_outbound else QUEUE_NAME, url, execution_ttl=timedelta(0))
        self._docket.register(_for_a_worker, [_FUNCTION])
        self._refused_key = self._docket.key("refused")
        self._opening = asyncio.Lock()
        self._opened: AsyncExitStack | None = None
        self._report: Callable[[Exception], None] | None = None
        self._failure: Exception | None = None
        self._failed_at = 0.0

    @property
    def refusal(self) -> UnusableStore | None:
        """Why Redis does not let this process work on the queue, if it does not."""
        failure = self._current_failure()
        return failure if isinstance(failure, UnusableStore) else None

    async def add(self, task: str, stream: str, subject: str = "") -> None:
        """Does nothing if the same task is waiting or running already."""
        try:
            with translated():
                async with asyncio.timeout(TIMEOUT_SECONDS):
                    await self._open()
                    await self._docket.add(_FUNCTION, key=f"{task}/{stream}/{subject}")(task, stream, subject)
        except UnusableStore as error:
            await self._note_failure(error)
            raise

    async def work(self, handler: Handler, lease_seconds: float, report: Callable[[Exception], None]) -> None:
        """Run tasks until cancelled, then wait for those begun. One whose lease lapses goes to another worker.

        Redis's failures are waited out. Each goes to `report`, once for as long as it keeps coming.
        """
        self._report = report
        with translated():
            await self._open()
        self._docket.register(handler, [_FUNCTION])
        worker = _SteadyWorker(self._docket, self._concurrency, lease_seconds, self._note_failure)
        mending = asyncio.create_task(self._end_future_leases(lease_seconds))
        try:
            with translated():
                async with worker:
                    await worker.run_forever()
        finally:
            mending.cancel()
            await asyncio.wait([mending])

    async def has_worker(self, store: Store) -> bool:
        """A worker of any process sends heartbeats for as long as it takes tasks."""
        now, silence = time(), (self._docket.heartbeat_interval * self._docket.missed_heartbeats).total_seconds()
        # A worker that died while the clock was ahead has left one far in the future.
        return bool(await store.call("ZCOUNT", self._docket.workers_set, now - silence, now + HARMLESS_SECONDS))

    async def has_refused_worker(self, store: Store) -> bool:
        """Whether Redis has lately refused a worker of any process."""
        return bool(await store.call("EXISTS", self._refused_key))

    async def close(self) -> None:
        if self._opened:
            await self._opened.aclose()

    async def _open(self) -> None:
        async with self._opening:
            if self._opened is None:
                stack = AsyncExitStack()
                await stack.enter_async_context(self._docket)
                self._opened = stack

    async def _end_future_leases(self, lease_seconds: float) -> None:
        """A worker that died while Redis's clock was ahead would keep its tasks until then. Lease them from now."""
        docket, task = self._docket, asyncio.current_task()
        group = (docket.stream_key, docket.worker_group_name)
        while task and not task.cancelling():  # The client can swallow a cancellation.
            await asyncio.sleep(lease_seconds)
            with suppress(RedisError):
                async with docket.redis() as client:
                    redis: Any = client
                    if await redis.pttl(docket.redelivery_sweep_key) > lease_seconds * 1000:
                        await redis.delete(docket.redelivery_sweep_key)
                    pending = await redis.xpending_range(*group, "-", "+", _MOST_PENDING)
                    if ids := [one["message_id"] for one in pending if one["time_since_delivered"] <= 0]:
                        await redis.xclaim(*group, "nobody", 0, ids, justid=True)

    def _current_failure(self) -> Exception | None:
        return self._failure if monotonic() < self._failed_at + _FAILURE_SECONDS else None

    async def _note_failure(self, error: Exception) -> None:
        if not self._report:  # This process only adds tasks.
            return
        if str(error) != str(self._current_failure()):
            self._report(error)
        self._failure, self._failed_at = error, monotonic()
        if self.refusal:
            with suppress(RedisError):  # This may be refused too. Others then see that the heartbeats have stopped.
                async with self._docket.redis() as redis:
                    await redis.set(self._refused_key, "1", ex=_FAILURE_SECONDS)


class _SteadyWorker(Worker):
    """Replaces two private methods of pydocket, whose version is pinned. `tests/worker/test_queue.py` needs both."""

    def __init__(
        self, docket: Docket, concurrency: int, lease_seconds: float, on_failure: Callable[[Exception], Awaitable[None]]
    ) -> None:
        lease = timedelta(seconds=lease_seconds)
        super().__init__(docket, concurrency=concurrency, redelivery_timeout=lease, message_batch=_TAKEN_AT_ONCE)
        self._on_failure = on_failure

    async def _poll(self, redis: Any, session: Any, forever: bool) -> None:
        """After any error from Redis, pydocket would take no task until all those running had ended."""
        while not self._worker_stopping.is_set():
            session.draining.clear()
            try:
                await super()._poll(redis, session, forever)
            except* RedisError as errors:
                await self._stop_heartbeat()
                await self._on_failure(translation(errors.exceptions[0]) or errors.exceptions[0])
                await asyncio.sleep(_RETRY_SECONDS)

    async def _cancellation_listener(self) -> None:
        """No task is cancelled through the queue. To listen would need an ACL that names its very pattern."""
        assert self._processing_session
        self._processing_session.cancellation_ready.set()


async def _for_a_worker(task: str, stream: str, subject: str) -> None:
    """Stands for the handler in a process that only adds tasks: pydocket wants a function for every name."""
