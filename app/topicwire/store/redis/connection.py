"""The link to Redis, and the scripts that run there."""

import asyncio
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from hashlib import sha1
from importlib.resources import files
from pathlib import Path
from time import time
from typing import Any, NamedTuple

import msgpack
from redis import exceptions

from topicwire.store.errors import StoreError, StoreUnavailable, UnusableStore
from topicwire.store.redis.clients import TIMEOUT_SECONDS, close_client, open_client, primaries, url_by_way_of
from topicwire.store.redis.failures import translated, translation
from topicwire.store.redis.layout import FORMAT_VERSION, SETUP_PARTS, STREAM_NAMES, Keys, keys_of
from topicwire.store.wall_clock import WallClock

Argument = str | bytes | int | float
Command = tuple[Argument, ...]

_MARK_SECONDS = 1
_REWRITE_POLL_SECONDS = 0.1
# Every look at a stream runs these, so a mark for them would never let it rest.
_UNMARKED = ("trim_events", "trim_jobs", "follow")


class ServerState(NamedTuple):
    """What the guarantees depend on, in one server that holds data. `memory_limit` is 0 if there is none."""

    memory_used: int
    memory_limit: int
    eviction_policy: str
    has_append_only_file: bool
    loads_torn_file: bool  # False if the server will not say

    @property
    def may_evict(self) -> bool:
        return self.memory_limit > 0 and self.eviction_policy.startswith("allkeys")

    def danger(self, may_be_volatile: bool) -> str | None:
        """Why the server must not be given documents, if that is so."""
        if self.may_evict:
            return (
                f"Redis would evict stored documents under its maxmemory-policy, {self.eviction_policy}: "
                "set it to noeviction"
            )
        if not (self.has_append_only_file or may_be_volatile):
            # A server that is started with the new setting ignores its old snapshot, and comes up empty.
            return (
                "Redis keeps no append-only file, so a crash would lose acknowledged documents. While it runs, send it "
                "`CONFIG SET appendonly yes` and `CONFIG REWRITE`. To accept such a loss, set "
                "TOPICWIRE_ALLOW_VOLATILE_REDIS=true"
            )
        return None


class Store:
    """Connects when first used, and again after any failure."""

    def __init__(self, url: str, folder: Path | None = None) -> None:
        """`folder` has the server's files, if it is the embedded one."""
        self._url = url
        self._folder = folder
        self.clock = WallClock()
        self.after_write: Callable[[str], None] = lambda _: None  # It is given the stream.
        self._quick = _Lane(url, connections=64)
        # Blocking reads hold their connections, so they must not share a pool with writes.
        self._waiting = _Lane(url, connections=1024)
        self._may_read_config = True
        self._marking: dict[str, asyncio.Task[None]] = {}

    async def run(self, script: str, stream: str, *arguments: Argument) -> Any:
        """Run `lua/<script>.lua` on a stream's keys."""
        keys = keys_of(stream)
        is_write = _scripts()[script].is_write and script not in _UNMARKED
        if is_write and stream not in self._marking:
            self._marking[stream] = asyncio.create_task(self._mark(stream))
        with translated(stream, self._folder):
            reply = await self._evaluate(script, len(keys), *keys, *arguments, int(self.clock.seconds() * 1000))
        if is_write:
            self.after_write(stream)
        return reply

    async def call(self, *command: Argument, blocking: bool = False) -> Any:
        with translated(folder=self._folder):
            return await (self._waiting if blocking else self._quick).send(*command)

    async def scores(self, key: str, last: int = -1, first: int = 0) -> dict[str, float]:
        """The members of a sorted set, lowest first, from the rank `first` to `last`."""
        with translated(folder=self._folder):
            pairs = await self._quick.send("ZRANGE", key, first, last, "WITHSCORES", withscores=True)
        return {member.decode(): float(score) for member, score in pairs}

    def url_for(self, stream: str) -> str:
        """For a new process to reach a stream that this one has just used. A Cluster's first node may be gone."""
        with translated():
            return url_by_way_of(self._quick.client, self._url, keys_of(stream).meta)

    async def check(self, may_be_volatile: bool = False) -> None:
        """Raise unless Redis answers and will keep what it is given."""
        for server in await self.servers():
            if server and (danger := server.danger(may_be_volatile)):
                raise UnusableStore(danger)

    async def memory_share(self) -> float:
        """How much of its `maxmemory` the fullest server uses, as `begin.lua` reckons it."""
        limited = (server for server in await self.servers() if server and server.memory_limit)
        return max((server.memory_used / server.memory_limit for server in limited), default=0.0)

    async def servers(self) -> list[ServerState | None]:
        """The primaries that answer. None stands for one that refuses INFO, as some managed servers do."""
        await self.call("EXISTS", STREAM_NAMES)  # A cluster that is down still answers PING and INFO.
        states = []
        for node in primaries(self._quick.client):
            with suppress(StoreUnavailable), translated():  # One node's absence leaves the others' streams in service.
                states.append(await self._state_of(node))
        return states

    async def rewrite_files(self) -> None:
        """Have the embedded server write its files again, which leaves out all that has been deleted."""
        if self._folder:
            await self._end_of_rewrite()  # One that is under way may have begun before the deletion.
            await self.call("BGREWRITEAOF")
            if await self._end_of_rewrite() != "ok":
                raise StoreUnavailable("Redis could not write its files again: see whether its disk is full")

    async def close(self) -> None:
        for task in self._marking.values():
            task.cancel()
        await asyncio.gather(*self._marking.values(), return_exceptions=True)
        await close_client(self._quick.client)
        await close_client(self._waiting.client)

    async def _end_of_rewrite(self) -> str:
        while True:
            info = await self.call("INFO", "persistence")
            if not (info["aof_rewrite_in_progress"] or info["aof_rewrite_scheduled"]):
                return str(info["aof_last_bgrewrite_status"])
            await asyncio.sleep(_REWRITE_POLL_SECONDS)

    async def _mark(self, stream: str) -> None:
        """Tell every process's rounds of a write. No write waits for this, which may need another node."""
        try:
            with suppress(StoreError):
                await self.call("ZADD", STREAM_NAMES, "XX", time(), stream)
                await asyncio.sleep(_MARK_SECONDS)
        finally:
            del self._marking[stream]

    async def _evaluate(self, script: str, *arguments: Argument) -> Any:
        source, digest, _ = _scripts()[script]
        try:
            return await self._quick.send("EVALSHA", digest, *arguments)
        except exceptions.NoScriptError:  # Unlike SCRIPT LOAD, this needs no node of a cluster but the stream's.
            return await self._quick.send("EVAL", source, *arguments)

    async def _state_of(self, node: dict[str, Any]) -> ServerState | None:
        if not (info := await self._ask_if_allowed("INFO", "memory", "persistence", **node)):
            return None
        config = {}
        if self._may_read_config:  # It is not asked again once refused, since a server logs each refusal.
            config = await self._ask_if_allowed("CONFIG GET", "aof-load-truncated", **node)
            self._may_read_config = config is not None
        return ServerState(
            memory_used=info.get("used_memory", 0) - info.get("mem_not_counted_for_evict", 0),
            memory_limit=info.get("maxmemory", 0),
            eviction_policy=info.get("maxmemory_policy", ""),
            has_append_only_file=bool(info.get("aof_enabled")),
            loads_torn_file=config == {"aof-load-truncated": "yes"},
        )

    async def _ask_if_allowed(self, *command: Argument, **node: Any) -> Any:
        try:
            return await self._quick.send(*command, **node)
        except exceptions.ResponseError as error:
            if isinstance(translation(error), StoreUnavailable):
                raise
            return None


def packed_commands(commands: Iterable[Command]) -> bytes:
    """One argument for `run_commands` in a script. Thousands of small arguments would cost more than their commands."""
    # Numbers go as text, since Lua would round large ones. It knows only msgpack's older kind of string.
    words = [[word if isinstance(word, (str, bytes)) else str(word) for word in command] for command in commands]
    packed: bytes = msgpack.packb(words, use_bin_type=False)
    return packed


def as_dict(flat: list[bytes]) -> dict[str, bytes]:
    """The fields of a hash or a stream entry, as a script returns them."""
    return {name.decode(): value for name, value in zip(flat[::2], flat[1::2], strict=True)}


class _Lane:
    """Makes commands wait for a connection. Neither Cluster's pool nor Sentinel's can."""

    def __init__(self, url: str, connections: int) -> None:
        self.client: Any = open_client(url, connections)
        self._free = asyncio.Semaphore(connections)

    async def send(self, *command: Argument, **options: Any) -> Any:
        async with asyncio.timeout(TIMEOUT_SECONDS if self._free.locked() else None):
            await self._free.acquire()
        task = asyncio.current_task()
        assert task
        cancellations = task.cancelling()
        try:
            return await self.client.execute_command(*command, **options)
        finally:
            self._free.release()
            # The client writes under `wait_for`, which in Python 3.11 can swallow a cancellation.
            if task.cancelling() > cancellations:
                raise asyncio.CancelledError


class _Script(NamedTuple):
    source: str
    digest: str
    is_write: bool


@cache
def _scripts() -> dict[str, _Script]:
    sources = {
        file.name.removesuffix(".lua"): file.read_text("utf-8") for file in (files(__package__) / "lua").iterdir()
    }
    names = f"local {', '.join(Keys._fields)} = unpack(KEYS)\nlocal FORMAT_VERSION = {FORMAT_VERSION}\n"
    names += f"local SETUP = {{{', '.join(f'{part} = {part}' for part in SETUP_PARTS)}}}\n"
    prelude = names + sources.pop("prelude")
    # The line with a script's flags has to stay first.
    parts = {name: source.split("\n", 1) for name, source in sources.items()}
    whole = {name: f"{flags}\nlocal SCRIPT = '{name}'\n{prelude}{body}" for name, (flags, body) in parts.items()}
    return {
        name: _Script(text, sha1(text.encode(), usedforsecurity=False).hexdigest(), "no-writes" not in parts[name][0])
        for name, text in whole.items()
    }
