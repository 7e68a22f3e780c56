"""What stops the worker or switches off a guarantee. One list of it feeds the log, metrics, `/readyz` and dashboard."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from time import monotonic

from topicwire.service.config import ServerConfig
from topicwire.service.process.metrics import WARNINGS
from topicwire.store.errors import StoreError, UnusableStore
from topicwire.store.redis.connection import ServerState, Store
from topicwire.store.redis.failures import ACL_RULES
from topicwire.store.redis.queue import Queue

logger = logging.getLogger(__name__)

MESSAGES = {
    "no_worker": "No worker is taking tasks, so feeds, webhooks, jobs and nightly steps wait. "
    "Start a worker, or read its log.",
    "worker_refused": "Redis refuses a worker's commands, so feeds, webhooks, jobs and nightly steps may wait. "
    f"Check the worker's password, and give its user these rules: {ACL_RULES}",
    "info_refused": "Redis refuses INFO, so nothing checks that it keeps its data, and no memory is kept for upkeep. "
    "Allow its user +info.",
    "may_evict": "Redis may evict stored documents. Set its maxmemory-policy to noeviction.",
    "no_memory_limit": "Redis has no maxmemory, so documents are accepted until its machine runs out of memory.",
    "no_append_only_file": "Redis keeps no append-only file, so a crash can lose acknowledged documents. "
    "Set appendonly to yes.",
    "loads_torn_file": "Redis would load half of a commit after a power cut. Set aof-load-truncated to no.",
}


class Health:
    """`warnings` holds the message for each code that applied at the last look."""

    def __init__(self, store: Store, queues: Sequence[Queue], config: ServerConfig) -> None:
        self.warnings: dict[str, str] = {}
        self._store = store
        self._queues = queues
        self._may_be_volatile = config.allow_volatile_redis
        self._is_store_in_doubt = False
        self._grace_seconds = config.lease_seconds  # So long a queue may be without a worker, as while one starts.
        self._no_worker_since: float | None = None

    async def check_store(self) -> None:
        """Raise unless Redis answers and will keep what it is given."""
        self._is_store_in_doubt = True
        await self._store.check(self._may_be_volatile)
        self._is_store_in_doubt = False

    async def check_store_if_in_doubt(self) -> None:
        """Call this before documents are taken. Redis may have been away at the start, or have changed since."""
        if self._is_store_in_doubt:
            await self.check_store()

    async def check_ready(self) -> None:
        """Raise if this process cannot do its job. Another process's trouble is no reason to send it no requests."""
        await self._store.check(self._may_be_volatile)
        await self.refresh()
        if refusal := self._own_refusal():
            raise UnusableStore(f"the worker is stopped: {refusal}")

    async def refresh(self) -> None:
        """Each warning is logged when it begins and when it ends. While Redis is away, the last ones stand."""
        with suppress(StoreError):
            servers = await self._store.servers()
            self._is_store_in_doubt |= any(server and server.danger(self._may_be_volatile) for server in servers)
            codes = {code for server in servers for code in _server_warnings(server)}
            self._update(codes | await self._worker_warnings())

    async def _worker_warnings(self) -> set[str]:
        codes = set()
        if all([await queue.has_worker(self._store) for queue in self._queues]):
            self._no_worker_since = None
        elif self._no_worker_since is None:
            self._no_worker_since = monotonic()
        elif monotonic() - self._no_worker_since > self._grace_seconds:
            codes.add("no_worker")
        if self._own_refusal() or any([await queue.has_refused_worker(self._store) for queue in self._queues]):
            codes.add("worker_refused")
        return codes

    def _own_refusal(self) -> UnusableStore | None:
        return next(filter(None, (queue.refusal for queue in self._queues)), None)

    def _update(self, codes: set[str]) -> None:
        for code, message in MESSAGES.items():
            WARNINGS.labels(code).set(code in codes)
            if code in codes and code not in self.warnings:
                logger.warning(message, extra={"code": code})
            elif code in self.warnings and code not in codes:
                logger.info("A warning has ended", extra={"code": code})
        self.warnings = {code: message for code, message in MESSAGES.items() if code in codes}


def _server_warnings(server: ServerState | None) -> Iterator[str]:
    if server is None:
        yield "info_refused"
        return
    if server.may_evict:
        yield "may_evict"
    if not server.memory_limit:
        yield "no_memory_limit"
    if not server.has_append_only_file:
        yield "no_append_only_file"
    elif server.loads_torn_file:
        yield "loads_torn_file"
