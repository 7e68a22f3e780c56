import os
import signal
import subprocess
import sys
from contextlib import suppress

import pytest
import redis

from tests.support.servers import wait_until
from topicwire.store.embedded import program as embedded_program
from topicwire.store.embedded.program import EmbeddedServerError, find_program
from topicwire.store.embedded.server import embedded_redis

KILLED_OWNER = """
import os, pathlib, redis, sys
from topicwire.store.embedded.server import embedded_redis
with embedded_redis(pathlib.Path(sys.argv[1])) as url:
    redis.from_url(url).set("story", "ferry")
    print(url, flush=True)
    os.kill(os.getpid(), 9)
"""


def ask(url, *command):
    with redis.from_url(url) as client, suppress(redis.ConnectionError):
        return client.execute_command(*command)


@pytest.mark.parametrize("name", ["news & 100% #1", "long" * 40])
def test_data_outlives_the_server(tmp_path, name):
    with embedded_redis(tmp_path / name) as url:
        ask(url, "SET", "story", "ferry")
    assert not ask(url, "PING")
    with embedded_redis(tmp_path / name) as url:
        assert ask(url, "GET", "story") == b"ferry"


def test_it_is_private_durable_and_bounded(tmp_path):
    with embedded_redis(tmp_path) as url, redis.from_url(url) as client:
        config = client.config_get("*")
    assert (config["port"], config["appendfsync"], config["maxmemory-policy"]) == ("0", "always", "noeviction")
    assert int(config["maxmemory"]) > 0


def test_a_server_left_by_a_killed_owner_is_replaced(tmp_path):
    owner = subprocess.run([sys.executable, "-c", KILLED_OWNER, tmp_path], capture_output=True, text=True)
    orphan = ask(owner.stdout.strip(), "INFO")["run_id"]
    with embedded_redis(tmp_path) as url:
        assert ask(url, "INFO")["run_id"] != orphan
        assert ask(url, "GET", "story") == b"ferry"


def test_a_server_that_dies_comes_back(tmp_path):
    with embedded_redis(tmp_path) as url:
        ask(url, "SET", "story", "ferry")
        killed = ask(url, "INFO")["process_id"]
        os.kill(killed, signal.SIGKILL)
        assert wait_until(lambda: ask(url, "GET", "story")) == b"ferry"
        assert ask(url, "INFO")["process_id"] != killed


def test_a_folder_in_use_is_refused_and_left_alone(tmp_path):
    with embedded_redis(tmp_path) as url:
        with pytest.raises(EmbeddedServerError, match="Another topicwire is using"), embedded_redis(tmp_path):
            pass
        assert ask(url, "PING")


def test_a_failed_start_quotes_the_log_and_names_the_last_writer(tmp_path):
    with embedded_redis(tmp_path):
        pass
    (tmp_path / "redis" / "written-by").write_text("Valkey 99.0.0")
    next(tmp_path.rglob("*.incr.aof")).write_text("damaged\r\n")
    with pytest.raises(EmbeddedServerError, match=r"(?s)Bad file format.*Valkey 99"), embedded_redis(tmp_path):
        pass


def test_with_only_an_old_server_and_no_network_the_message_says_what_to_install(tmp_path, monkeypatch):
    async def offline(prefix):
        raise RuntimeError("no network")

    (tmp_path / "redis-server").write_text("#!/bin/sh\necho Redis server v=6.2.14 sha=0")
    (tmp_path / "redis-server").chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(embedded_program, "_install_valkey", offline)
    with pytest.raises(EmbeddedServerError, match=r"no network\n.*apt install redis-server"):
        find_program()
