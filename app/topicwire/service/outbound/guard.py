"""Opens connections to allowed addresses only."""

import asyncio
import socket
from collections.abc import Awaitable, Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from ipaddress import ip_address
from typing import Any

import httpcore

from topicwire.service.outbound.addresses import Address, AddressRefused, Network, is_allowed

Resolver = Callable[[str], Awaitable[list[Address]]]

# How long one address is waited for when there is another to try, as with a broken route to IPv6.
_SHORT_TRY_SECONDS = 3
# Look-ups have their own threads. A dead name server blocks one for seconds, and documents need the event loop's.
_LOOK_UPS = ThreadPoolExecutor(256, "look-up")


class UnknownHost(Exception):
    """A name has no address."""


async def resolve(host: str) -> list[Address]:
    try:
        look_up = partial(socket.getaddrinfo, host, None, type=socket.SOCK_STREAM)
        found = await asyncio.get_running_loop().run_in_executor(_LOOK_UPS, look_up)
    except (OSError, UnicodeError):
        raise UnknownHost(f"the name {host} was not found") from None
    return list(dict.fromkeys(ip_address(entry[4][0]) for entry in found))


class GuardedNetwork(httpcore.AsyncNetworkBackend):
    """Connects to the very address that it has checked, so a name cannot be pointed elsewhere in between."""

    def __init__(
        self,
        allowed: Sequence[Network],
        resolver: Resolver = resolve,
        network: httpcore.AsyncNetworkBackend | None = None,
    ) -> None:
        self._allowed = allowed
        self._resolve = resolver
        self._network = network or httpcore.AnyIOBackend()

    async def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,  # noqa: ASYNC109
        local_address: str | None = None,
        socket_options: Iterable[Any] | None = None,
    ) -> httpcore.AsyncNetworkStream:
        addresses = [str(address) for address in await self._resolve(host) if is_allowed(address, self._allowed)]
        if not addresses:
            raise AddressRefused(host)
        for address in addresses[:-1]:
            with suppress(httpcore.ConnectError, httpcore.ConnectTimeout):
                return await self._network.connect_tcp(address, port, _SHORT_TRY_SECONDS)
        return await self._network.connect_tcp(addresses[-1], port, timeout)
