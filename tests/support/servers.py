"""Real API and worker processes for tests. Run as a module, it is an API process."""

import atexit
import os
import random
import shutil
import socket
import time
from contextlib import contextmanager, suppress
from functools import cache
from itertools import cycle
from tempfile import TemporaryFile, mkdtemp

import httpx

from tests.support.forks import Fork

# A port must stay free until its server starts. So these are below those that the system hands out, and each of
# pytest's workers has its own. They are shuffled in case two runs share a machine.
_OWN_PORTS = range(12_000 + int(os.environ.get("PYTEST_XDIST_WORKER", "0").removeprefix("gw")), 32_000, 32)
_PORTS = cycle(random.SystemRandom().sample(_OWN_PORTS, len(_OWN_PORTS)))


def free_port():
    while True:
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", port := next(_PORTS)))
            return port


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


@cache
def data_dir_of(redis_url):
    """Processes that share a Redis must share a database."""
    folder = mkdtemp(prefix="topicwire-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def environment(settings):
    return os.environ | {f"TOPICWIRE_{name.upper()}": str(value) for name, value in settings.items()}


@contextmanager
def worker_process(redis_url, **settings):
    """`topicwire worker`, once it says that it is running."""
    command = ["topicwire", "worker", "--redis-url", redis_url]
    with (
        TemporaryFile() as log,
        Fork(
            *command, env=environment({"data_dir": data_dir_of(redis_url)} | settings), stderr=log.fileno()
        ) as process,
    ):
        wait_until(lambda: process.poll() is not None or b"is running" in os.pread(log.fileno(), 4096, 0))
        assert process.poll() is None, os.pread(log.fileno(), 4096, 0)
        yield process


class ApiProcess:
    """Starts at once; `wait` or `with` waits until it answers. It has no worker unless asked."""

    def __init__(self, redis_url, **settings):
        settings = {
            "redis_url": redis_url,
            "port": free_port(),
            "no_worker": True,
            "data_dir": data_dir_of(redis_url),
        } | settings
        self._environment = environment(settings)
        self.client = httpx.Client(base_url=f"http://127.0.0.1:{settings['port']}", timeout=60, trust_env=False)
        self.start()

    def start(self):
        self.process = Fork(__name__, env=self._environment)

    def wait(self):
        wait_until(self._answers)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        try:
            self.wait()
        except BaseException:  # `with` calls no `__exit__` then.
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.client.close()
        self.kill()

    def _answers(self):
        assert self.process.poll() is None, "the server ended"
        with suppress(httpx.TransportError):
            return self.client.get("/healthz").is_success


if __name__ == "__main__":
    from topicwire.api.server import serve
    from topicwire.service.config import ServerConfig

    serve(ServerConfig())
