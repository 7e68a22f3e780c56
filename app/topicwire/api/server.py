"""Runs the application, and the tasks that go with it, until a signal."""

import asyncio
import logging
import signal
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress
from types import FrameType

import uvicorn
from fastapi import FastAPI

from topicwire.api.app import create_app, create_worker_app
from topicwire.encoders.encoder import UnusableEncoder
from topicwire.service.config import ServerConfig
from topicwire.service.errors import StoreUnavailable, UnusableStore
from topicwire.service.process.shutdown import DRAIN_SECONDS, exit_by_deadline
from topicwire.service.service import Service
from topicwire.worker.runner import work

logger = logging.getLogger(__name__)

OnReady = Callable[[Service], Awaitable[None]]
CleanUp = Callable[[], object]


def serve(config: ServerConfig, on_ready: OnReady | None = None, clean_up: CleanUp | None = None) -> None:
    """Serve until SIGINT or SIGTERM, then return. `on_ready` runs in the background once the port is open.

    If stopping takes too long, the process ends without returning, after `clean_up`.
    """
    service = Service(config)
    _Server(create_app(service), service, [Service.keep_indexing, on_ready], clean_up).run()


def serve_worker(config: ServerConfig) -> None:
    """Run a worker that answers probes and scrapes, and nothing else."""
    service = Service(config)
    _Server(create_worker_app(service), service, [], None).run()


class _Server(uvicorn.Server):
    def __init__(self, app: FastAPI, service: Service, jobs: list[OnReady | None], clean_up: CleanUp | None) -> None:
        config = uvicorn.Config(
            app,
            host=service.config.host,
            port=service.config.port,
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,  # A URL may hold a key.
            # Links and redirects take their scheme from any proxy's X-Forwarded-Proto. A false one misleads only
            # its sender, since nothing here depends on the client's address.
            forwarded_allow_ips="*",
            timeout_graceful_shutdown=DRAIN_SECONDS,
        )
        super().__init__(config)
        self._service = service
        self._jobs = jobs
        self._clean_up = clean_up
        self._tasks: list[asyncio.Task[None]] = []

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        try:
            if not self._service.config.has_keys:
                with suppress(StoreUnavailable):  # Each request checks it too.
                    await self._service.keyring.check_none_stored()
            await self._service.start()
        except (UnusableStore, UnusableEncoder) as error:
            await self._service.close()
            logger.error("Cannot start: %s.", error)
            raise SystemExit(1) from None
        if self.should_exit:
            await self._service.close()
            return
        await super().startup(sockets)
        jobs = filter(None, (Service.keep_up, None if self._service.config.no_worker else work, *self._jobs))
        self._tasks = [asyncio.create_task(self._in_background(job)) for job in jobs]

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for task in self._tasks:
            task.cancel()
        # A subscriber's answer never ends by itself, and would hold up the shutdown.
        await self._service.subscriptions.close()
        await super().shutdown(sockets)
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._service.close()

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Unlike uvicorn, do not raise the signal again afterwards: our caller has its own things to close."""
        if not self.should_exit:
            exit_by_deadline(self._clean_up)
        self.force_exit = self.should_exit and sig == signal.SIGINT
        self.should_exit = True

    async def _in_background(self, job: OnReady) -> None:
        try:
            await job(self._service)
        except Exception:
            logger.exception("A background task failed")
