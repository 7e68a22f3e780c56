"""Runs the worker, beside the API or alone."""

import asyncio
import logging
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from topicwire.service.config import ServerConfig
from topicwire.service.process.agenda import Agenda
from topicwire.service.process.metrics import WORKER_ERRORS
from topicwire.service.process.shutdown import exit_by_deadline
from topicwire.service.service import Service
from topicwire.store.errors import NeedsRepair, NotFound, StoreError, StoreUnavailable
from topicwire.store.redis.queue import Queue
from topicwire.worker.duties import CHECKS, TASKS

logger = logging.getLogger(__name__)


async def work(service: Service) -> None:
    """Work until cancelled. Tasks in hand are dropped then, and the next round of any worker queues them again."""
    hands, agenda = _Hands(service), Agenda(service.store, service.config.upkeep_seconds)
    taking = asyncio.gather(*map(hands.take_tasks, (service.queue, service.outbound_queue)), return_exceptions=True)
    try:
        while True:
            await make_round(service, agenda)
            await asyncio.sleep(service.config.upkeep_seconds)
    finally:
        taking.cancel()
        hands.drop_tasks()
        await asyncio.gather(taking, return_exceptions=True)


async def work_alone(config: ServerConfig) -> None:
    """Work until SIGINT or SIGTERM. Raises `UnusableStore` if Redis is unfit."""
    service = Service(config)
    try:
        await service.start()
        working = asyncio.gather(work(service), service.keep_up())
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, _stop, working)
        logger.info("The worker is running. Stop it with Ctrl+C.")
        await asyncio.wait([working])
        if not isinstance(error := working.exception(), asyncio.CancelledError | None):
            raise error
    finally:
        await service.close()


def _stop(working: asyncio.Future[Any]) -> None:
    exit_by_deadline()
    working.cancel()


async def make_round(service: Service, agenda: Agenda) -> None:
    """Queue a task for whatever is due."""
    with _survived("The worker's round"):
        for stream in await agenda.begin_round():
            with _survived(f"Checking {stream}", ends_on=StoreUnavailable):
                record = await service.archive.record(stream)
                agenda.rest(stream, min([await check(service, record) for check in CHECKS]))


class _Hands:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._running: set[asyncio.Task[None]] = set()
        self._is_stopping = False

    async def take_tasks(self, queue: Queue) -> None:
        while not self._is_stopping:
            with _survived("Taking tasks"):
                await queue.work(self._handle, self._service.config.lease_seconds, _report_queue_failure)
            await asyncio.sleep(self._service.config.upkeep_seconds)

    def drop_tasks(self) -> None:
        """pydocket would wait for them, and a job can take minutes."""
        self._is_stopping = True
        for task in self._running:
            task.cancel()

    async def _handle(self, task: str, stream: str, subject: str) -> None:
        if self._is_stopping or task not in TASKS:
            return
        self._running.add(running := asyncio.create_task(TASKS[task](self._service, stream, subject)))
        running.add_done_callback(self._running.discard)
        await asyncio.wait([running])
        if not running.cancelled():
            with _survived(f"Task {task} of {stream}"):
                running.result()


def _report_queue_failure(error: Exception) -> None:
    WORKER_ERRORS.inc()
    logger.warning("Taking tasks failed: %s", error, exc_info=not isinstance(error, StoreError))


@contextmanager
def _survived(what: str, ends_on: type[Exception] | None = None) -> Iterator[None]:
    """One stream's trouble must not end the work on all. What was missed is still due in the next round."""
    try:
        yield
    except (NotFound, NeedsRepair):  # Deleted meanwhile, or due again after its repair.
        pass
    except Exception as error:
        if type(error) is ends_on:
            raise
        WORKER_ERRORS.inc()
        logger.warning("%s failed: %s", what, error, exc_info=not isinstance(error, StoreError))
