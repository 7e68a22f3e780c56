"""Two API processes and two workers, each linked to one Redis that keeps an append-only file."""

import os
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from tests.faults.link import Link
from tests.support.servers import environment, free_port, wait_until
from topicwire.store.embedded_program import find_program
from topicwire.store.torn_tail import drop_trailing_zeros, mend_if_torn, newest_file

# Upkeep, snapshots and hand-overs come round often, so that faults meet them.
BRISK = {"upkeep_seconds": 0.5, "lease_seconds": 3, "snapshot_after_bytes": 50_000, "analysis_niceness": 0}
# A loaded machine can take minutes to start a process.
PATIENCE_SECONDS = 400


class Process:
    def __init__(self, name, folder, command, variables=None):
        self.name, self.log = name, folder / f"{name}.log"
        self._folder, self._command, self._variables = folder, command, variables
        self.start()

    def start(self):
        with self.log.open("ab") as log:
            self.child = subprocess.Popen(
                self._command, cwd=self._folder, env=self._variables, stdout=log, stderr=log, process_group=0
            )

    def kill(self):
        self._is_running()
        self.child.kill()
        self.child.wait()

    def wait(self):
        wait_until(lambda: self._is_running() and self.is_ready(), PATIENCE_SECONDS)

    def _is_running(self):
        assert self.child.poll() is None or self._revive(), f"{self.name} ended by itself: see {self.log}"
        return True

    def _revive(self):
        return False

    def close(self):
        with suppress(ProcessLookupError):
            os.killpg(self.child.pid, signal.SIGKILL)
        self.child.wait()


class Redis(Process):
    def __init__(self, folder):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        self.client = redis.Redis(port=self.port, host="127.0.0.1", retry=Retry(NoBackoff(), 0))
        options = ["--bind", "127.0.0.1", "--save", "", "--appendonly", "yes", "--appendfsync", "always"]
        options += ["--aof-load-truncated", "no"]
        super().__init__("redis", folder, [find_program().path, "--port", str(self.port), *options])

    def start(self):
        drop_trailing_zeros(self._folder)
        super().start()

    def _revive(self):
        """As the embedded server does."""
        if is_mended := mend_if_torn(self._command[0], self._folder, self.log):
            self.start()
        return is_mended

    def is_ready(self):
        with suppress(redis.ConnectionError):
            return self.client.ping()

    def append_only_file(self):
        return newest_file(self._folder)


class Topicwire(Process):
    def __init__(self, name, folder, link, *arguments):
        self.link = link
        paths = [Path(__file__).parents[2], *os.environ.get("PYTHONPATH", "").split(os.pathsep)]
        variables = environment(BRISK) | {"PYTHONPATH": os.pathsep.join(str(Path(path).absolute()) for path in paths)}
        command = [sys.executable, "-m", "tests.faults.process", *arguments, "--redis-url", link.url]
        super().__init__(name, folder, command, variables)

    def start(self):
        super().start()
        self._note("ready").unlink(missing_ok=True)  # An earlier process may have had this id.

    def is_ready(self):
        return self._note("ready").exists()

    def tracebacks(self):
        """pydocket logs one whenever Redis is away or full."""
        lines = self.log.read_text().splitlines()
        return [line for line in lines if "traceback" in line.lower() and '"logger":"docket' not in line]

    def copies(self, streams):
        """Its working copy of each stream, as saved bytes."""
        self.child.send_signal(signal.SIGUSR1)
        wait_until(self._note("saved").exists, PATIENCE_SECONDS)
        return {stream: self._note(stream).read_bytes() for stream in streams}

    def _note(self, name):
        return self._folder / f"{self.child.pid}.{name}"


class Rig:
    def __init__(self, folder, stack):
        def started(process):
            stack.callback(process.close)
            return process

        def topicwire(name, *arguments):
            return started(Topicwire(name, folder, stack.enter_context(Link(self.redis.port)), *arguments))

        self.redis, ports = started(Redis(folder)), [free_port(), free_port()]
        stack.enter_context(self.redis.client)
        self.redis.wait()
        self.urls = [f"http://127.0.0.1:{port}" for port in ports]
        self.apis = [topicwire(f"api-{n}", "serve", "--no-worker", "--port", str(p)) for n, p in enumerate(ports, 1)]
        self.workers = [topicwire(f"worker-{n}", "worker") for n in (1, 2)]
        self.processes = self.apis + self.workers

    def wait(self):
        for process in (self.redis, *self.processes):
            process.wait()


@contextmanager
def running_rig(folder):
    with ExitStack() as stack:
        rig = Rig(folder, stack)
        rig.wait()
        yield rig
