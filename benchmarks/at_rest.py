"""The CPU time of a service and its Redis with one idle stream and with a thousand, and of its first start."""

import os
import time
from contextlib import ExitStack
from tempfile import TemporaryDirectory

from reporting import print_header, print_row
from serving import redis_server, service

STREAMS = (1, 1000)
SETTLING_SECONDS = 45
# Every stream is looked at once in so long, however idle it is.
SECONDS = 600
FERRY = {"title": "Ferry runs aground off Skarvik"}


def seconds_to_an_answer() -> float:
    with redis_server() as url:
        began = time.perf_counter()
        with service(url) as server:
            server.client.post("/v1/streams/news/documents", json=FERRY).raise_for_status()
            return time.perf_counter() - began


def time_starts() -> None:
    with TemporaryDirectory() as folder:
        os.environ["NUMBA_CACHE_DIR"] = folder
        first, later = (seconds_to_an_answer() for _ in range(2))
        del os.environ["NUMBA_CACHE_DIR"]
    print_header("To the first answer", "First start", "A later one", "Ratio")
    print_row("Seconds", f"{first:.1f}", f"{later:.1f}", f"**{first / later:.1f}**")


def time_rest() -> None:
    with ExitStack() as stack:
        servers = [stack.enter_context(service(stack.enter_context(redis_server()))) for _ in STREAMS]
        for server, count in zip(servers, STREAMS, strict=True):
            for number in range(count):
                server.client.post(f"/v1/streams/desk-{number}/documents", json=FERRY).raise_for_status()
        time.sleep(SETTLING_SECONDS)
        before = [server.cpu_seconds() for server in servers]
        time.sleep(SECONDS)
        one, many = ((server.cpu_seconds() - start) / SECONDS for server, start in zip(servers, before, strict=True))
    print_header("At rest", "One stream", f"{STREAMS[1]:,} streams", "Ratio")
    print_row("Share of a core", f"{one:.1%}", f"{many:.1%}", f"**{many / one:.1f}**")


if __name__ == "__main__":
    time_starts()
    time_rest()
