"""Real clusters and Sentinel groups on loopback, with TLS, passwords and a user of limited rights."""

import re
import subprocess
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.parse import quote

from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.crc import key_slot
from redis.retry import Retry

from tests.support.certificates import self_signed
from tests.support.servers import free_port, wait_until
from topicwire.store.embedded.program import find_program

PASSWORD = "p@ss/word"
# Those that the manual gives.
(USER_RULES,) = re.findall(
    r"ACL SETUSER topicwire on >\S+ (.+)", (Path(__file__).parents[2] / "docs/operations.md").read_text()
)
SENTINEL_PASSWORD = "lookout"
SLOTS = 16384


class Nodes(ExitStack):
    """Starts servers, and kills them at the end."""

    def __init__(self, folder):
        super().__init__()
        self._folder = folder
        self.certificate, self._key = self_signed(folder)

    def url(self, scheme, nodes, path="", options=""):
        hosts = ",".join(f"127.0.0.1:{node.port}" for node in nodes)
        return f"{scheme}://topicwire:{quote(PASSWORD, safe='')}@{hosts}{path}?ssl_ca_certs={self.certificate}{options}"

    def server(self, *lines):
        access = [f"masterauth {PASSWORD}", f"user topicwire on >{PASSWORD} {USER_RULES}"]
        return self._start(PASSWORD, [*access, "repl-diskless-sync-delay 0", 'save ""', "appendonly yes", *lines])

    def sentinel(self, primary):
        watch = [f"monitor news 127.0.0.1 {primary.port} 1", f"auth-pass news {PASSWORD}"]
        watch += ["down-after-milliseconds news 1000", "failover-timeout news 5000"]
        return self._start(SENTINEL_PASSWORD, [f"sentinel {line}" for line in watch], "--sentinel")

    def replica(self, primary):
        replica = self.server(f"replicaof 127.0.0.1 {primary.port}")
        wait_until(lambda: has_caught_up(replica, primary))
        return replica

    def cluster(self):
        """Three primaries, and a replica of the first."""
        buses = [free_port() for _ in range(4)]
        settings = ["cluster-enabled yes", "cluster-node-timeout 1500", "cluster-replica-validity-factor 0"]
        *primaries, replica = nodes = [self.server(*settings, f"cluster-port {bus}") for bus in buses]
        for number, node in enumerate(primaries):
            node.cluster("ADDSLOTSRANGE", number * SLOTS // 3, (number + 1) * SLOTS // 3 - 1)
            node.cluster("SET-CONFIG-EPOCH", number + 1)
        for number, node in enumerate(nodes):
            for other, bus in zip(nodes[:number], buses, strict=False):
                node.cluster("MEET", "127.0.0.1", other.port, bus)
        wait_until(lambda: all(node.cluster("INFO")["cluster_state"] == "ok" for node in nodes))
        replica.cluster("REPLICATE", primaries[0].cluster("MYID"))
        wait_until(
            lambda: all("slave" in node.cluster("NODES")[f"127.0.0.1:{replica.port}"]["flags"] for node in nodes)
        )
        return primaries, replica

    def _start(self, password, lines, *flags):
        port = free_port()
        folder = self._folder / str(port)
        folder.mkdir()
        tls = [f"port {port}", f"cert-file {self.certificate}", f"key-file {self._key}", "auth-clients no"]
        tls += [f"ca-cert-file {self.certificate}", "replication yes", "cluster yes"]
        common = [
            "bind 127.0.0.1",
            "port 0",
            f"requirepass {password}",
            "logfile log",
            *(f"tls-{line}" for line in tls),
        ]
        (folder / "conf").write_text("\n".join([*common, *lines]))
        process = self.enter_context(subprocess.Popen([find_program().path, folder / "conf", *flags], cwd=folder))
        self.callback(process.kill)
        options = {"ssl": True, "ssl_ca_certs": self.certificate, "retry": Retry(NoBackoff(), 0), "protocol": 2}
        node = self.enter_context(Redis("127.0.0.1", port, password=password, **options))
        node.port, node.process = port, process
        wait_until(lambda: _answers(node, folder))
        return node


def _answers(node, folder):
    assert node.process.poll() is None, (folder / "log").read_text()
    with suppress(RedisError):
        return node.ping()


def has_caught_up(replica, primary):
    written, state = primary.info("replication")["master_repl_offset"], replica.info("replication")
    return state.get("master_link_status") == "up" and state["slave_repl_offset"] >= written


def stream_on(primary_number):
    """A name whose slot is on that primary of `Nodes.cluster`."""
    return next(name for n in range(99) if key_slot((name := f"wire-{n}").encode()) * 3 // SLOTS == primary_number)
