"""Real servers for the benchmarks, on loopback."""

import json
import os
import socket
import sqlite3
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

import httpx
from redis import Redis
from remix import Record
from reporting import TOPICWIRE

from topicwire.store.embedded.server import embedded_redis

RELEASE = "34d5f0c"
BATCH = 1000
WARM_UP, TURN = 500, 250


@dataclass(frozen=True)
class Server:
    process: subprocess.Popen[bytes]
    port: int
    client: httpx.Client
    redis_url: str | None = None
    data_dir: Path | None = None

    def post_batches(self, stream: str, records: Sequence[Record]) -> float:
        """Returns documents a second."""
        bodies = [json.dumps(records[start : start + BATCH]) for start in range(0, len(records), BATCH)]
        began = time.perf_counter()
        for body in bodies:
            answer = self.client.post(f"/v1/streams/{stream}/documents/batch", content=body).raise_for_status()
            if b'{"error":' in answer.content:
                raise RuntimeError("a document was refused")
        return len(records) / (time.perf_counter() - began)

    def search(self, stream: str, q: str, route: str = "search", **parameters: int) -> Record:
        """The first page, once the archive has the whole stream."""
        while True:
            answer = self.client.get(f"/v1/streams/{stream}/{route}", params={"q": q, **parameters})
            if (page := answer.raise_for_status().json())["progress"] == 1:
                return page

    def cpu_seconds(self) -> float:
        """What the service, its children and its Redis have used so far. It needs Linux."""
        with Redis.from_url(str(self.redis_url)) as redis:
            used = redis.info("cpu")
        tasks, ticks = Path(f"/proc/{self.process.pid}/task"), 0
        for id in (self.process.pid, *(tasks / str(self.process.pid) / "children").read_text().split()):
            # Its own user and system time, and those of the children that have ended.
            ticks += sum(map(int, Path(f"/proc/{id}/stat").read_text().rpartition(")")[2].split()[11:15]))
        return ticks / os.sysconf("SC_CLK_TCK") + used["used_cpu_user"] + used["used_cpu_sys"]

    def run_sql(self, statement: str) -> None:
        with closing(sqlite3.connect(f"{self.data_dir}/archive/archive.sqlite", isolation_level=None)) as database:
            database.execute(statement)

    def configure(self, stream: str, **settings: object) -> None:
        self.client.put(f"/v1/streams/{stream}", json=settings).raise_for_status()


@contextmanager
def redis_server() -> Iterator[str]:
    """The server that `serve` would start, which syncs every write to disk."""
    with TemporaryDirectory() as folder, embedded_redis(Path(folder)) as url:
        yield url


@contextmanager
def earlier_release() -> Iterator[Path]:
    """The folder `app` of release 0.2.0. It needs git's history."""
    with TemporaryDirectory() as folder:
        source = subprocess.check_output(["git", "archive", RELEASE, "app"], cwd=Path(__file__).parents[1])
        subprocess.run(["tar", "-x", "-C", folder], input=source, check=True)
        yield Path(folder, "app")


@contextmanager
def service(redis_url: str, *options: str, code: Path | None = None) -> Iterator[Server]:
    """`code` is the folder `app` of another release."""
    command, environment = [*TOPICWIRE, "serve", "--redis-url", redis_url], {"PYTHONPATH": str(code)} if code else {}
    with TemporaryDirectory() as folder, _server([*command, "--data-dir", folder, *options], **environment) as server:
        yield replace(server, redis_url=redis_url, data_dir=Path(folder))


@contextmanager
def both_releases() -> Iterator[list[Server]]:
    """Release 0.2.0 from git's history, and this code. Each has its own Redis."""
    with earlier_release() as code, ExitStack() as stack:
        urls = [stack.enter_context(redis_server()) for _ in range(2)]
        yield [stack.enter_context(one) for one in (service(urls[0], code=code), service(urls[1]))]


def ingest_in_turns(sides: Sequence[Server], records: Sequence[Record]) -> list[float]:
    """Each server's documents a second of CPU time. They take turns, so a change in the machine's speed meets all."""

    def post(part: Sequence[Record]) -> list[float]:
        for start in range(0, len(part), TURN):
            for server in sides:
                server.post_batches("news", part[start : start + TURN])
        for server in sides:
            server.search("news", "nothing")  # The archive's work counts too.
        return [server.cpu_seconds() for server in sides]

    before, after = post(records[:WARM_UP]), post(records[WARM_UP:])
    return [(len(records) - WARM_UP) / (end - start) for start, end in zip(before, after, strict=True)]


def echo_service():
    return _server([sys.executable, str(Path(__file__).with_name("echo_server.py"))])


@contextmanager
def _server(command: list[str], **environment: str) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    client = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=600, trust_env=False)
    command = [*command, "--port", str(port)]
    with (
        client,
        TemporaryFile("w+") as log,
        subprocess.Popen(command, stderr=log, env=os.environ | environment) as process,
    ):
        try:
            while not _is_ready(client):
                if process.poll() is not None:
                    log.seek(0)
                    raise RuntimeError(f"{command} did not start:\n{log.read()}")
                time.sleep(0.02)
            yield Server(process, port, client)
        finally:
            process.terminate()


def _is_ready(client: httpx.Client) -> bool:
    with suppress(httpx.TransportError):
        return client.get("/readyz").is_success
    return False
