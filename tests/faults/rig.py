"""Two API processes and two workers, linked to a Sentinel, its primary and one replica. They share a database."""

import os
import shutil
import signal
import subprocess
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from tests.faults.link import PRIMARY_NAME, Link
from tests.faults.losses import Losses
from tests.support.command import json_lines
from tests.support.forks import Fork
from tests.support.servers import environment, free_port, wait_until
from tests.support.topologies import has_caught_up
from topicwire.store.embedded.program import find_program
from topicwire.store.embedded.torn_tail import drop_trailing_zeros, mend_if_torn, newest_file

# Upkeep, snapshots and hand-overs come round often, so that faults meet them.
BRISK = {"upkeep_seconds": 0.5, "lease_seconds": 3, "snapshot_after_bytes": 50_000, "analysis_niceness": 0}
# A long run has many purges.
BRISK["archive_purge_seconds"] = 240
# A loaded machine can take minutes to start a process.
PATIENCE_SECONDS = 400


class Process:
    def __init__(self, name, folder, command):
        self.name, self.log = name, folder / f"{name}.log"
        self._folder, self._command = folder, command
        self.start()

    def start(self, *arguments):
        with self.log.open("ab") as log:
            self.child = subprocess.Popen(
                [*self._command, *arguments], cwd=self._folder, stdout=log, stderr=log, process_group=0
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


class Server(Process):
    def __init__(self, name, folder, *arguments):
        self.port = free_port()
        self.client = redis.Redis(port=self.port, host="127.0.0.1", retry=Retry(NoBackoff(), 0), protocol=2)
        (folder / name).mkdir(exist_ok=True)
        command = [find_program().path, *arguments, "--bind", "127.0.0.1", "--port", str(self.port)]
        super().__init__(name, folder / name, command)

    def is_ready(self):
        with suppress(redis.ConnectionError):
            return self.client.ping()

    def close(self):
        self.client.close()
        super().close()


class Redis(Server):
    """A replica signs in as a user of its own, so that a fault can shut it out."""

    def __init__(self, name, folder):
        options = "--appendonly yes --appendfsync always --aof-load-truncated no --repl-diskless-sync-delay 0"
        options += " --user replica on >word +@all --masteruser replica --masterauth word"
        super().__init__(name, folder, *options.split(), "--save", "")
        self.url = f"redis://127.0.0.1:{self.port}"

    def start(self, primary=None):
        drop_trailing_zeros(self._folder)
        super().start(*(["--replicaof", "127.0.0.1", str(primary.port)] if primary else []))

    def _revive(self):
        """As the embedded server does."""
        if is_mended := mend_if_torn(self._command[0], self._folder, self.log):
            self.start()
        return is_mended

    def append_only_file(self):
        return newest_file(self._folder)

    def keep_to_one_file(self):
        """Gives the file that will have all writes until the next start."""
        self.client.config_set("auto-aof-rewrite-percentage", 0)
        wait_until(lambda: not self.client.info("persistence")["aof_rewrite_in_progress"])
        return self.append_only_file()

    def hold_writes(self):
        self.client.client_pause(1000 * PATIENCE_SECONDS, all=False)

    def destroy(self):
        self.close()
        shutil.rmtree(self._folder / "appendonlydir")
        (self._folder / "dump.rdb").unlink(missing_ok=True)

    def wait_for_all_of(self, primary):
        """Until it has what the primary has now, on its own disk too."""

        def has_all():
            if not (self.is_ready() and has_caught_up(self.client, primary.client)):
                return False
            state = self.client.info("persistence")
            return state["aof_enabled"] and not state["aof_rewrite_in_progress"] and not state["aof_rewrite_scheduled"]

        wait_until(has_all, PATIENCE_SECONDS)


class Sentinel(Server):
    """It fails over only when told to, so that other faults can kill the primary and bring it back."""

    def __init__(self, folder, primary):
        (folder / "sentinel.conf").write_text(
            f"sentinel monitor {PRIMARY_NAME} 127.0.0.1 {primary.port} 1\n"
            f"sentinel down-after-milliseconds {PRIMARY_NAME} 86400000\n"
        )
        super().__init__("sentinel", folder, folder / "sentinel.conf", "--sentinel")

    def promote(self, replica):
        def is_promoted():
            state = self.client.sentinel_master(PRIMARY_NAME)
            if state["port"] != replica.port and "failover_in_progress" not in state["flags"]:
                with suppress(redis.ResponseError):  # The Sentinel has yet to hear from the replica.
                    self.client.execute_command("SENTINEL", "FAILOVER", PRIMARY_NAME)
            return state["port"] == replica.port

        wait_until(is_promoted, PATIENCE_SECONDS)


class Topicwire(Process):
    """What it prints goes to `output`."""

    def __init__(self, name, folder, link, database_url, *arguments):
        self.link, self.output = link, folder / f"{name}.out"
        paths = [Path(__file__).parents[2], *os.environ.get("PYTHONPATH", "").split(os.pathsep)]
        self._variables = environment(BRISK | {"database_url": database_url})
        self._variables["PYTHONPATH"] = os.pathsep.join(str(Path(path).absolute()) for path in paths)
        super().__init__(name, folder, ["tests.faults.process", *arguments, "--redis-url", link.url])

    def start(self):
        with self.output.open("wb") as output, self.log.open("ab") as log:
            files = {"stdout": output.fileno(), "stderr": log.fileno()}
            self.child = Fork(*self._command, env=self._variables, cwd=self._folder, **files)
        self._note("ready").unlink(missing_ok=True)  # An earlier process may have had this id.

    def is_ready(self):
        return self._note("ready").exists()

    def close(self):
        self.child.kill()
        self.child.wait()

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
    """`redis` is the primary of the moment."""

    def __init__(self, folder, stack):
        def started(process):
            stack.callback(process.close)
            return process

        def link():
            return stack.enter_context(Link(self.sentinel.port, [self.redis.port, self.replica.port]))

        def topicwire(name, *arguments):
            return started(Topicwire(name, folder, link(), self.database_url, *arguments))

        self.database = folder / "archive.sqlite"
        self.database_url, self._folder = f"sqlite:///{self.database}", folder
        self.redis, self.replica = started(Redis("redis-1", folder)), started(Redis("redis-2", folder))
        self.redis.wait()
        self.replica.wait()
        self.replica.client.replicaof("127.0.0.1", self.redis.port)
        self.replica.wait_for_all_of(self.redis)
        self.sentinel = started(Sentinel(folder, self.redis))
        self.sentinel.wait()
        ports = [free_port(), free_port()]
        self.urls = [f"http://127.0.0.1:{port}" for port in ports]
        self.apis = [topicwire(f"api-{n}", "serve", "--no-worker", "--port", str(p)) for n, p in enumerate(ports, 1)]
        self.workers = [topicwire(f"worker-{n}", "worker") for n in (1, 2)]
        self.processes, self.operators_link = self.apis + self.workers, link()
        self.wait()
        self.losses = Losses(self.database)

    def wait(self):
        for process in (self.redis, *self.processes):
            process.wait()

    def rebuilding(self, *options):
        return closing(Topicwire("rebuild", self._folder, self.operators_link, self.database_url, "rebuild", *options))

    def rebuild(self, *options, status=0):
        """Gives the documents that the command names."""
        with self.rebuilding(*options) as command:
            assert command.child.wait(PATIENCE_SECONDS) == status, f"see {command.log}"
        return json_lines(command.output.read_text())


@contextmanager
def running_rig(folder):
    with ExitStack() as stack:
        yield Rig(folder, stack)
