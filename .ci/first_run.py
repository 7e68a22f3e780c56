"""Runs `make run`, posts the README's two headlines, and stops it. It needs only the standard library."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import closing, suppress
from http.client import HTTPConnection
from pathlib import Path

PATIENCE_SECONDS = 900


def ask(port: int, path: str, document: dict | None = None) -> dict:
    with closing(HTTPConnection("127.0.0.1", port, timeout=PATIENCE_SECONDS)) as connection:
        connection.request("POST" if document else "GET", path, document and json.dumps(document))
        return json.load(connection.getresponse())


def is_ready(port: int) -> bool:
    with suppress(ConnectionError):
        return ask(port, "/readyz")["status"] == "ok"
    return False


def main(scratch: Path) -> None:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    variables = os.environ | {"TOPICWIRE_PORT": str(port), "TOPICWIRE_DATA_DIR": str(scratch / "data")}
    deadline = time.monotonic() + PATIENCE_SECONDS
    with subprocess.Popen(["make", "run"], env=variables, process_group=0) as make:
        try:
            while not is_ready(port):
                assert make.poll() is None and time.monotonic() < deadline, "`make run` does not serve"
                time.sleep(0.5)
            first, second = (
                ask(port, "/v1/streams/news/documents", {"title": title})
                for title in ("Ferry runs aground off Skarvik", "Tugs reach ferry aground off Skarvik")
            )
        finally:
            with suppress(ProcessLookupError):
                os.killpg(make.pid, signal.SIGTERM)
    assert first["is_new"] and second["topic_id"] == first["topic_id"], (first, second)
    assert (scratch / "cache/topicwire/valkey").is_dir(), "the server was not the fetched one"
    print(f"`make run` serves, on {(scratch / 'data/redis/written-by').read_text()}.")


main(Path(sys.argv[1]))
