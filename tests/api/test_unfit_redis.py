"""A Redis of the operator's own that would lose documents, and one whose disk is full."""

import resource
import shutil
import subprocess
from contextlib import contextmanager, suppress

import pytest
from redis import Redis, RedisError

from tests.support.command import run
from tests.support.servers import ApiProcess, free_port, wait_until
from topicwire.service.config import ServerConfig
from topicwire.service.errors import StoreUnavailable
from topicwire.service.process.stores import with_store
from topicwire.service.service import Service
from topicwire.store.embedded.program import find_program
from topicwire.store.embedded.server import embedded_redis

FERRY = {"title": "Ferry runs aground off Skarvik"}
WAY_OUT = "TOPICWIRE_ALLOW_VOLATILE_REDIS"


@contextmanager
def stock_redis(folder, port, *options):
    command = [find_program().path, "--bind", "127.0.0.1", "--port", str(port), "--loglevel", "warning", *options]
    # It ignores SIGXFSZ, as Python does. So a limit on its files' size makes writes fail, as a full disk would.
    with (
        subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, restore_signals=False) as process,
        Redis("127.0.0.1", port) as redis,
    ):

        def answers():
            with suppress(RedisError):
                return redis.ping()

        try:
            wait_until(answers)
            yield redis
        finally:
            process.kill()


@pytest.fixture
def port():
    return free_port()


@pytest.fixture
def url(port):
    return f"redis://127.0.0.1:{port}"


def test_no_command_uses_a_redis_without_an_append_only_file_unless_allowed(tmp_path, port, url, stream):
    with embedded_redis(tmp_path / "old"):
        run("backup", tmp_path / "backup", "--data-dir", tmp_path / "old", check=True)
    with stock_redis(tmp_path, port):
        for command in (["serve", "--port", free_port()], ["worker"], ["restore", tmp_path / "backup"]):
            result = run(*command, "--redis-url", url, cwd=tmp_path)
            assert result.returncode == 1 and WAY_OUT in result.stderr and "traceback" not in result.stderr.lower()
        with ApiProcess(url, allow_volatile_redis=True) as server:
            assert server.client.post(f"{stream}/documents", json=FERRY).status_code == 201
            assert "no_append_only_file" in server.client.get("/readyz").raise_for_status().text


def test_one_that_starts_later_or_loses_the_setting_gets_no_documents(tmp_path, port, url, stream):
    with ApiProcess(url, upkeep_seconds=0.1) as server, stock_redis(tmp_path, port) as redis:

        def post():
            return server.client.post(f"{stream}/documents", json=FERRY)

        assert (post().status_code, post().json()["code"]) == (503, "store_unusable")
        assert WAY_OUT in server.client.get("/readyz").json()["detail"]
        redis.config_set("appendonly", "yes")
        assert post().status_code == 201
        redis.config_set("appendonly", "no")
        wait_until(lambda: WAY_OUT in post().text)
        assert server.client.get(stream).json()["document_count"] == 1


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="only Linux can limit another process")
def test_a_redis_that_cannot_write_blames_its_disk_and_recovers(tmp_path, port, url, stream):
    with stock_redis(tmp_path, port, "--appendonly", "yes") as redis, ApiProcess(url) as server:
        pid = redis.info()["process_id"]
        before = resource.prlimit(pid, resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
        redis.set("one write", "that fails")
        wait_until(lambda: redis.info()["aof_last_write_status"] == "err")
        refused = server.client.post(f"{stream}/documents", json=FERRY)
        assert refused.status_code == 503 and "cannot write to its disk" in refused.json()["detail"]
        resource.prlimit(pid, resource.RLIMIT_FSIZE, before)
        wait_until(lambda: server.client.post(f"{stream}/documents", json=FERRY).status_code == 201)


@pytest.mark.anyio
@pytest.mark.parametrize(("free", "cause"), [(4096, "disk of the data folder is full"), (10**12, "cannot be reached")])
async def test_an_embedded_server_that_has_stopped_blames_the_disk_if_that_is_full(
    tmp_path_factory, monkeypatch, free, cause
):
    with with_store(ServerConfig(data_dir=tmp_path_factory.mktemp("full"))) as config:
        service = Service(config)
    usage = shutil.disk_usage(config.data_dir)._replace(free=free)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with pytest.raises(StoreUnavailable, match=cause):
        await service.ingest("news", FERRY)
    await service.close()
