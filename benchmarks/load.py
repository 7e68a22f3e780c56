"""Posters and subscribers on bare sockets. A full HTTP client would cost more than the server under test."""

import asyncio
import json
import re
import selectors
import socket
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from multiprocessing.connection import Connection

import numpy as np
import uvloop
from remix import Record

CONNECTIONS = 32
_LENGTH = re.compile(rb"content-length: (\d+)")
_ANNOUNCEMENT = b"event: topic.created\n"


@dataclass(frozen=True)
class Posts:
    latencies: list[float]
    seconds: float
    ends: list[float]

    @property
    def rate(self) -> float:
        return len(self.latencies) / self.seconds

    def milliseconds(self, percentile: float) -> float:
        return 1000 * float(np.percentile(self.latencies, percentile))


def post_singly(
    port: int,
    stream: str,
    records: Iterable[Record],
    goes_on: Callable[[], bool] = lambda: True,
    connections: int = CONNECTIONS,
) -> Posts:
    """Each connection posts its next document as soon as the last is answered."""
    head = f"POST /v1/streams/{stream}/documents HTTP/1.1\r\nhost: localhost\r\ncontent-length: %d\r\n\r\n%b".encode()
    requests = iter([head % (len(body), body) for body in (json.dumps(record).encode() for record in records)])
    latencies: list[float] = []
    ends: list[float] = []

    async def post_all() -> None:
        await asyncio.gather(*(_post(port, requests, goes_on, latencies, ends) for _ in range(connections)))

    began = time.perf_counter()
    uvloop.run(post_all())
    return Posts(latencies, time.perf_counter() - began, ends)


async def _post(
    port: int, requests: Iterator[bytes], goes_on: Callable[[], bool], latencies: list[float], ends: list[float]
) -> None:
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    while goes_on() and (request := next(requests, None)):
        began = time.perf_counter()
        writer.write(request)
        head = await reader.readuntil(b"\r\n\r\n")
        body = await reader.readexactly(int(_LENGTH.findall(head)[0]))
        if not head.startswith(b"HTTP/1.1 20"):
            raise RuntimeError(body)
        ends.append(time.perf_counter())
        latencies.append(ends[-1] - began)
    writer.close()


def subscribe(port: int, stream: str, count: int, parent: Connection) -> None:
    """Says when all are connected. Once told how many announcements there were, answers how many heard them all.

    The first subscriber never reads.
    """
    sockets = [_subscription(port, stream, is_stalled=number == 0) for number in range(count)]
    heard, tails, expected = dict.fromkeys(sockets[1:], 0), dict.fromkeys(sockets[1:], b""), None
    with selectors.DefaultSelector() as selector:
        for source in (parent, *heard):
            selector.register(source, selectors.EVENT_READ)
        parent.send(None)
        while (ready := selector.select(5)) or expected is None:
            for key, _ in ready:
                if (source := key.fileobj) is parent:
                    expected = parent.recv()
                else:
                    data = tails[source] + source.recv(1 << 18)
                    heard[source] += data.count(_ANNOUNCEMENT)
                    tails[source] = data[1 - len(_ANNOUNCEMENT) :]
    parent.send(sum(number == expected for number in heard.values()))


def _subscription(port: int, stream: str, is_stalled: bool) -> socket.socket:
    connection = socket.socket()
    if is_stalled:
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
    connection.connect(("127.0.0.1", port))
    connection.sendall(f"GET /v1/streams/{stream}/events/live HTTP/1.1\r\nhost: localhost\r\n\r\n".encode())
    received = b""
    while b"id:" not in received:
        received += connection.recv(4096)
    return connection
