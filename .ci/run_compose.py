"""Runs Compose's services as plain processes on loopback, from the Dockerfile's steps, and uses them."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import httpx
from dockerfile import Stage, build

from tests.support.postgres import running_postgres
from tests.support.servers import free_port, wait_until
from topicwire.sources.demo import DemoWeek


@contextmanager
def running(command: list, **options) -> Iterator[subprocess.Popen]:
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()
    assert process.returncode == 0, f"{command} ended with {process.returncode}"


@contextmanager
def container(image: Stage, service: dict, valkey_port: int, database_url: str) -> Iterator[str]:
    """Yields its URL once it is healthy. It fails at the end if it had to compile a kernel."""
    port = free_port()
    environment = image.environment | service["environment"]
    environment |= {"TOPICWIRE_HOST": "127.0.0.1", "TOPICWIRE_PORT": str(port), "TOPICWIRE_METRICS_PORT": str(port)}
    url = environment["TOPICWIRE_REDIS_URL"]
    environment["TOPICWIRE_REDIS_URL"] = url.replace("valkey:6379", f"127.0.0.1:{valkey_port}")
    assert "//topicwire@postgres:5432/" in environment["TOPICWIRE_DATABASE_URL"] and environment["PGPASSWORD"]
    environment["TOPICWIRE_DATABASE_URL"] = database_url
    environment["NUMBA_CACHE_DIR"] += f"-{port}"
    user = {"user": image.user, "group": image.group, "extra_groups": []} if os.geteuid() == 0 else {}
    options = {"env": environment, "cwd": image.folder, **user}
    with running([*image.entrypoint, *service["command"]], **options) as process:

        def is_healthy() -> bool:
            assert process.poll() is None, "the container ended"
            return subprocess.run(image.health_check, capture_output=True, **options).returncode == 0

        wait_until(is_healthy)
        yield f"http://127.0.0.1:{port}"
    late = kernels(Path(environment["NUMBA_CACHE_DIR"])) ^ kernels(image.root / "opt/topicwire/kernels")
    assert not late, f"deploy/image/compile_kernels.py misses {sorted({name for name, _ in late})}"


def kernels(folder: Path) -> set[tuple[str, bytes]]:
    return {(str(file.relative_to(folder)), file.read_bytes()) for file in folder.rglob("*.nbc")}


def use(api: str, worker: str) -> None:
    with httpx.Client(base_url=f"{api}/v1/streams/news", timeout=120, trust_env=False) as client:
        client.post("/documents/batch", json=DemoWeek().ending(datetime.now(UTC))).raise_for_status()
        assert client.get("/topics").json()["items"]
        assert client.get("/search", params={"q": "ferry"}).json()["items"]
        for path in ("/recluster", "/analyses"):
            job = f"/jobs/{client.post(path, json={}).raise_for_status().json()['id']}"
            wait_until(lambda job=job: client.get(job).json()["finished_at"])
            assert client.get(job).json()["status"] == "succeeded"
        assert "topicwire_store_up 1" in client.get(f"{worker}/metrics").text


def main(scratch: Path, tools: Path) -> None:
    services = json.loads((scratch / "compose.json").read_text())["services"]
    image, port = build(Path.cwd(), scratch), free_port()
    assert image.user != 0
    assert services["api"]["ports"][0]["target"] == image.port == int(image.environment["TOPICWIRE_PORT"])
    scratch.chmod(0o755)
    image.folder.chmod(0o1777)
    mounted = {volume["target"]: volume["source"] for volume in services["valkey"]["volumes"]}
    shell, script, program, *arguments = services["valkey"]["command"]
    on_loopback = ["--bind", "127.0.0.1", "--port", str(port), "--loglevel", "warning"]
    with (
        running([shell, mounted[script], tools / program, *arguments, *on_loopback], cwd=scratch),
        running_postgres(database_port := free_port()),
        container(
            image, services["api"], port, database := f"postgresql://topicwire@127.0.0.1:{database_port}/postgres"
        ) as api,
        container(image, services["worker"], port, database) as worker,
    ):
        use(api, worker)
    subprocess.run(["du", "-sh", image.root / "opt/topicwire"], check=True)
    print("The Dockerfile's steps and Compose's services work.")


main(*map(Path, sys.argv[1:]))
