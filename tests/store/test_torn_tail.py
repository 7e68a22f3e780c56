"""Power cuts, met by the embedded server and by the commands of Compose and Kubernetes."""

import os
import random
import shlex
import subprocess
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import pytest
import redis
import yaml
from redis.backoff import NoBackoff
from redis.retry import Retry

from tests.support.servers import free_port, wait_until
from topicwire.store.embedded.program import EmbeddedServerError, find_program
from topicwire.store.embedded.server import embedded_redis

ROOT = Path(__file__).parents[2]
# A line that begins with "file" makes Redis 7.0's checker take the whole file for a manifest.
COMMIT = "redis.call('SET', ARGV[1] .. ' a', 'filed') redis.call('SET', ARGV[1] .. ' b', string.rep('x\\0', 50))"


class DidNotStart(Exception):
    pass


@contextmanager
def server(command, folder):
    port = free_port()
    (folder / "redis").mkdir(exist_ok=True)
    with (
        subprocess.Popen([*command, "--bind", "127.0.0.1", "--port", str(port)], cwd=folder / "redis") as process,
        redis.Redis("127.0.0.1", port, retry=Retry(NoBackoff(), 0)) as client,
    ):

        def serves():
            if process.poll() is not None:
                raise DidNotStart
            with suppress(redis.ConnectionError):
                return client.ping()

        try:
            wait_until(serves)
            yield client
        finally:
            process.kill()


@contextmanager
def embedded(folder):
    with embedded_redis(folder) as url, redis.from_url(url) as client:
        yield client


def compose(folder):
    command = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]["valkey"]["command"]
    return server(on_this_machine(shlex.split(command)), folder)


def kubernetes(folder):
    manifest = next(yaml.safe_load_all((ROOT / "deploy/kubernetes/valkey.yaml").read_text()))
    (container,) = manifest["spec"]["template"]["spec"]["containers"]
    return server(on_this_machine(container["command"] + container["args"]), folder)


def on_this_machine(command):
    here = {
        "/scripts/start-valkey.sh": ROOT / "deploy/kubernetes/start-valkey.sh",
        "valkey-server": find_program().path,
        "${VALKEY_MAXMEMORY:-2gb}": "2gb",
        "$(REDISCLI_AUTH)": "",
    }
    return [here.get(word, word) for word in command]


@pytest.fixture(params=[embedded, compose, kubernetes])
def started(request, tmp_path):
    """Starts a server on a folder whose base file is binary, as on a volume of release 0.1.0 or after a restore."""
    with server([find_program().path, "--appendonly", "yes"], tmp_path):
        assert list(tmp_path.rglob("*.base.rdb"))
    return partial(request.param, tmp_path)


def test_an_unfinished_commit_is_dropped_whole_and_for_good(started, tmp_path):
    file, chance, kept = next(tmp_path.rglob("*.incr.aof")), random.Random(0), set()
    for zeros in (0, 0, 0, 1, 30, 4096, 150_000):
        with started() as client:
            assert set(client.keys()) == kept
            client.eval(COMMIT, 0, name := f"kept {len(kept)}")
            kept |= {f"{name} a".encode(), f"{name} b".encode()}
            start = file.stat().st_size
            client.eval(COMMIT, 0, "torn")
        end = start if zeros == 4096 else chance.randrange(start, file.stat().st_size)
        os.truncate(file, end)
        os.truncate(file, end + zeros)
    with started() as client:
        assert set(client.keys()) == kept


def test_zeros_are_not_loaded_as_the_end_of_a_value(started, tmp_path):
    with started() as client:
        client.set("story", "ferry")
        client.set("story", "ferry runs aground")
    file = next(tmp_path.rglob("*.incr.aof"))
    file.write_bytes(file.read_bytes()[:-9] + bytes(9))
    with started() as client:
        assert client.get("story") == b"ferry"


def test_damage_before_the_end_is_left_to_an_operator(started, tmp_path):
    with started() as client:
        client.eval(COMMIT, 0, "first")
        client.eval(COMMIT, 0, "second")
    file = next(tmp_path.rglob("*.incr.aof"))
    file.write_bytes(damaged := file.read_bytes().replace(b"*3", b"\0\0", 1))
    with pytest.raises((DidNotStart, EmbeddedServerError)), started():
        pass
    assert file.read_bytes() == damaged
