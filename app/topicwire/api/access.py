"""Who may call a route. Each route names one of the rules at the end of this file.

A stream key passes `READ`, `SUBSCRIBE` and `WRITE` only if the route's path names a stream that it opens. So a new
route that is about the whole server is closed to such keys unless it says otherwise, with `ANY_KEY`.

Each rule ends by refusing unknown query parameters. So no route can forget to, and a missing key is reported first.
"""

from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from hmac import compare_digest
from typing import Annotated, TypeVar

from fastapi import Depends, Query, Request
from fastapi.requests import HTTPConnection
from fastapi.security import HTTPBearer

from topicwire.api.parameters import service_of
from topicwire.api.problems import Problem
from topicwire.api.unknown_parameters import refuse_unknown_parameters
from topicwire.domain.stream_key import StreamKey
from topicwire.service.errors import StoreUnavailable, UnusableStore
from topicwire.service.process.shares import ASKER

Step = TypeVar("Step")


@dataclass(frozen=True, slots=True)
class Caller:
    """Who sent a request. Only a stream key has a `grant`; the server's own keys open every stream.

    `name` tells keys apart, and is no secret.
    """

    may_write: bool
    name: str = ""
    grant: StreamKey | None = None
    key: str = field(default="", repr=False)

    def opens(self, stream: str) -> bool:
        return self.grant is None or self.grant.opens(stream)


def caller_of(request: HTTPConnection) -> Caller:
    """For a route that shows some keys less."""
    caller: Caller = request.state.caller
    return caller


async def until_revoked(request: Request, steps: AsyncIterator[Step | None]) -> AsyncIterator[Step | None]:
    """Ends an endless answer once its key is revoked or expires. `steps` gives None when it has nothing to tell."""
    key = caller_of(request).key
    async for step in steps:
        try:
            if not await _identify(request, key):
                return
        except (StoreUnavailable, UnusableStore):
            if step is not None:  # Nothing is told unchecked. The client will come back for it.
                return
        yield step


class _KeyRule(HTTPBearer):
    """Takes any valid key. A subclass, so that OpenAPI shows the scheme without a second dependency to solve."""

    def __init__(self) -> None:
        super().__init__(scheme_name="key", description="Needed when the server has keys.", auto_error=False)

    async def __call__(self, request: HTTPConnection) -> None:
        credentials = await super().__call__(request)
        key = credentials.credentials if credentials else ""
        caller = await _identify(request, key)
        if caller is None:
            cause = "send a valid key as 'Bearer <key>': one that is not revoked and has not expired"
            if await service_of(request).keyring.has_expired(key):
                cause = "this key has expired"
            raise Problem(401, "unauthorized", cause, "Authorization")
        self.admit(request, caller)
        refuse_unknown_parameters(request)

    def admit(self, request: HTTPConnection, caller: Caller) -> None:
        request.state.caller = caller
        ASKER.set(caller.name)


class _ReadRule(_KeyRule):
    def admit(self, request: HTTPConnection, caller: Caller) -> None:
        stream = request.path_params.get("stream")
        if stream is None and caller.grant:
            raise Problem(403, "route_not_allowed", "this route needs a key for the whole server", "Authorization")
        # Decided before anything is read, so the answer is the same whether or not that stream exists.
        if stream is not None and not caller.opens(stream):
            raise Problem(403, "stream_not_allowed", "this key does not open this stream", "Authorization")
        super().admit(request, caller)


class _WriteRule(_ReadRule):
    def admit(self, request: HTTPConnection, caller: Caller) -> None:
        super().admit(request, caller)
        if not caller.may_write:
            raise Problem(403, "read_only_key", "this key may only read", "Authorization")


class _ScrapeRule(_ReadRule):
    async def __call__(self, request: HTTPConnection) -> None:
        try:
            await super().__call__(request)
        except StoreUnavailable:
            # Without keys, this means that Redis has yet to answer. Metrics must say so, and have no stream to name.
            if service_of(request).config.has_keys:
                raise


class _OperatorRule(_KeyRule):
    def admit(self, request: HTTPConnection, caller: Caller) -> None:
        if not service_of(request).config.has_keys:
            cause = "this server is open to all, so a key would limit nothing: start it with TOPICWIRE_API_KEYS"
            raise Problem(403, "route_not_allowed", cause)
        if caller.grant or not caller.may_write:
            raise Problem(403, "route_not_allowed", "this route needs a key from TOPICWIRE_API_KEYS", "Authorization")
        super().admit(request, caller)


_may_read = _ReadRule()


async def _may_subscribe(
    request: Request,
    key: Annotated[str, Query(description="A read key, for clients that cannot set a header.")] = "",
) -> None:
    # URLs end up in histories and proxies' logs, so a key that can write is not taken from one.
    if (caller := await _identify(request, key)) and not caller.may_write:
        _may_read.admit(request, caller)
        refuse_unknown_parameters(request)
    else:
        await _may_read(request)


async def _anyone(request: Request) -> None:
    """For routes that tell nothing of any stream."""
    if request.scope["route"].include_in_schema:  # The others are pages, and a link to one may gain `?utm_source=`.
        refuse_unknown_parameters(request)


async def _identify(request: HTTPConnection, key: str) -> Caller | None:
    service = service_of(request)
    if not service.config.has_keys:
        await service.keyring.check_none_stored()
        return Caller(may_write=True)
    for place, known in enumerate((*service.config.api_keys, *service.config.read_keys)):
        if compare_digest(key.encode(), known.encode()):
            return Caller(place < len(service.config.api_keys), f"server-{place}", key=key)
    grant = await service.keyring.find(key)
    return Caller(grant.access == "write", grant.id, grant, key) if grant else None


OPEN = Depends(_anyone)
ANY_KEY = Depends(_KeyRule())  # The route itself must leave out the streams that its caller does not open.
READ = Depends(_may_read)
SCRAPE = Depends(_ScrapeRule())
SUBSCRIBE = Depends(_may_subscribe)
WRITE = Depends(_WriteRule())
OPERATOR = Depends(_OperatorRule())
