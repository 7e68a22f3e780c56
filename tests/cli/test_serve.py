import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta

import httpx
import pytest

from tests.support.command import json_lines, run, start
from tests.support.servers import free_port, wait_until
from topicwire.store.embedded.server import embedded_redis


@contextmanager
def serving(folder, *options):
    port, log = free_port(), folder / "log"
    with (
        log.open("w") as output,
        start("serve", "--port", port, *options, cwd=folder, stderr=output) as process,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False) as client,
    ):

        def is_ready():
            assert process.poll() is None, log.read_text()
            with suppress(httpx.TransportError):
                return client.get("/readyz").is_success and ("--demo" not in options or "is at" in log.read_text())

        try:
            wait_until(is_ready)
            yield process, client
        finally:
            process.terminate()


def demo_state(client):
    return [client.get(f"/v1/streams/demo/{path}").json() for path in ("documents/demo-81", "events?limit=200")]


def test_the_demo_is_served_and_a_second_start_changes_nothing(tmp_path):
    with serving(tmp_path, "--demo") as (process, client):
        last, events = demo_state(client)
        storylines = client.get("/v1/streams/demo/storylines?sort=size").json()["items"]
        process.kill()
    with serving(tmp_path, "--demo") as (process, client):
        assert demo_state(client) == [last, events]
        assert client.get("/v1/streams/demo").json()["document_count"] == 102
        assert f"dashboard is at {client.base_url}" in (tmp_path / "log").read_text()
        assert client.get("/").is_success and client.get("/dashboard/static/core/api.js").is_success
    assert process.returncode == 0
    assert timedelta(0) <= datetime.now(UTC) - datetime.fromisoformat(last["published_at"]) < timedelta(minutes=10)
    assert sum(event["type"] == "topic.created" for event in events["items"]) >= 15
    assert [one["document_count"] for one in storylines[:2]] == [17, 16]  # the ferry and the minister


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGHUP])
def test_a_signal_stops_the_embedded_server_too(tmp_path, number):
    if signal.getsignal(signal.SIGHUP) is signal.SIG_IGN:
        pytest.skip("under nohup")
    pid_file = tmp_path / "data" / "redis" / "server.pid"
    with serving(tmp_path, "--data-dir", "data") as (process, _):
        assert pid_file.exists()
        process.send_signal(number)
        assert process.wait(60) == 0
    assert not pid_file.exists()


def test_a_redis_url_starts_no_server(tmp_path, tmp_path_factory):
    with embedded_redis(tmp_path_factory.mktemp("data")) as url, serving(tmp_path, "--redis-url", url):
        assert {path.name for path in tmp_path.glob("*/*")} <= {"archive"}


def test_bad_settings_are_named_without_their_values(tmp_path):
    result = run("serve", "--redis-url", "localhost:secret", cwd=tmp_path)
    assert result.returncode == 2
    assert result.stderr.startswith("error: redis_url: ")
    assert "secret" not in result.stderr


def test_an_unusable_data_folder_is_explained(tmp_path):
    (tmp_path / "file").touch()
    result = run("serve", "--data-dir", tmp_path / "file")
    assert result.returncode == 1
    assert result.stderr.startswith("error: Cannot keep data in")


def test_the_fullest_log_holds_no_key_and_no_document(tmp_path, monkeypatch):
    for name, value in {"API_KEYS": "hush-write", "READ_KEYS": "hush-read", "LOG_LEVEL": "debug"}.items():
        monkeypatch.setenv(f"TOPICWIRE_{name}", value)
    with serving(tmp_path) as (_, client):
        for path, title in (("documents", "A hush falls"), ("documents", ["hush"]), ("documents/hush", None)):
            client.post(
                f"/v1/streams/logged/{path}", json={"title": title}, headers={"Authorization": "Bearer hush-write"}
            )
        with client.stream("GET", "/v1/streams/logged/events/live?key=hush-read") as live:
            assert live.status_code == 200
    log = (tmp_path / "log").read_text()
    assert "hush" not in log
    assert [line["status"] for line in json_lines(log) if line.get("route") == "post_document"] == [201, 422]


WITH_NO_TIME_TO_STOP = """
import runpy
from topicwire.service.process import shutdown
shutdown._DEADLINE_SECONDS = 0
runpy.run_module("topicwire", run_name="__main__")
"""


def test_a_server_that_is_stopped_while_it_compiles_leaves_no_child(tmp_path):
    command = [sys.executable, "-c", WITH_NO_TIME_TO_STOP, "serve", "--port", str(free_port())]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    with subprocess.Popen(command, cwd=tmp_path, env=environment, stderr=subprocess.PIPE, bufsize=0) as server:
        assert any(b"Compiling the engine" in line for line in server.stderr)
        server.terminate()
        assert server.wait(60) == 0
        os.set_blocking(server.stderr.fileno(), False)
        server.stderr.read()
        assert server.stderr.read() == b"", "a child still has the log open"
