"""Has the real release 0.2.0 store invented documents with `--memory-days`, once in each kind of database.

The tests read what it left in `cases/`, which must not change. This is how it was made:

    git archive 34d5f0c app | tar -x -C FOLDER
    python -m tests.migrations.old_release FOLDER/app
"""

import gzip
import json
import os
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import httpx
from redis import Redis

from tests.promises.dumps import dump, read_sqlite
from tests.promises.likeness import assert_holds, without_ids
from tests.promises.stored import NAME, SETTINGS, STREAM
from tests.support.postgres import find_programs, running_postgres
from tests.support.servers import environment, free_port, wait_until
from tests.support.wire import all_items, exported, tangled_records
from topicwire.store.embedded.server import embedded_redis
from topicwire.store.redis.layout import stream_key

CASES = Path(__file__).parent / "cases"
UPDATED, ERASED = ("d10", "d230"), ("d20", "d220")
WATCHES = [
    {"query": "source:outlet-1"},
    {"query": "source:outlet-2", "every": "document"},
    {"query": "source:outlet-3", "min_sources": 1000},
]


def read_case(kind):
    return json.loads(gzip.decompress((CASES / f"0.2.0-{kind}.json.gz").read_bytes()))


def assert_whole(client, case):
    for path, answer in without_ids(case["answers"], ERASED).items():
        assert_holds(client.get(path).raise_for_status().json(), answer, path)
    assert_holds(exported(client, STREAM), without_ids(case["export"], ERASED), "export")


def command_of(release, *arguments, **settings):
    """For `subprocess`."""
    variables = environment(settings) | {"PYTHONPATH": os.fspath(release)}
    return {"args": [sys.executable, "-m", "topicwire", *map(str, arguments)], "env": variables}


@contextmanager
def serving(release, **settings):
    port = free_port()
    with (
        subprocess.Popen(**command_of(release, "serve", port=port, **settings)) as process,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=300, trust_env=False) as client,
    ):

        def answers():
            assert process.poll() is None
            with suppress(httpx.TransportError):
                return client.get("/healthz").is_success

        try:
            wait_until(answers, 300)
            yield client
        finally:
            process.terminate()


def _send(client, method, path, body=None):
    return client.request(method, f"{STREAM}{path}", json=body).raise_for_status()


def _run_job(client, path, body=None):
    job = _send(client, "POST", path, body).json()
    wait_until(lambda: client.get(f"{STREAM}/jobs/{job['id']}").json()["finished_at"], 600)


def _use(client, redis):
    """Every kind of change is made to what has left Redis, and to what has not."""
    records = tangled_records(240, minutes_apart=60)
    records += [one | {"id": f"copy-{one['id']}", "source": "outlet-2"} for one in (records[20], records[-20])]
    records.append({"id": "wordless", "title": "?!", "published_at": records[0]["published_at"]})
    records.sort(key=lambda one: one["published_at"])
    client.post("/v1/streams/gone/documents/batch", json=records[:100]).raise_for_status()
    _send(client, "PUT", "", SETTINGS | {"window_days": 2, "revive_days": 2})
    for watch in WATCHES:
        _send(client, "POST", "/watches", watch)
    for start in range(0, len(records), 60):
        _send(client, "POST", "/documents/batch", records[start : start + 60])
        first, second = all_items(client, f"{STREAM}/topics", sort="recent")[:2]
        merged = _send(client, "POST", f"/topics/{first['id']}/merge", {"topic_id": second["id"]}).json()
        member = all_items(client, f"{STREAM}/topics/{merged['id']}/documents")[0]
        _send(client, "POST", f"/topics/{merged['id']}/split", {"document_ids": [member["id"]]})
        _run_job(client, "/recluster")
    wait_until(lambda: redis.hlen(stream_key(NAME, "shelved_topics")) > 20)
    wait_until(lambda: redis.exists(stream_key("gone", "shelved")))
    by_id = {one["id"]: one for one in records}
    for id in UPDATED:
        _send(client, "POST", "/documents", by_id[id] | {"title": f"Quillfeather corrects {id}"})
    for id in ERASED:
        _send(client, "DELETE", f"/documents/{id}")
    client.delete("/v1/streams/gone").raise_for_status()
    return [one for one in records if one["id"] not in UPDATED + ERASED]


def read_answers(client):
    events = all_items(client, f"{STREAM}/events")
    paths = [f"topics?limit=1000&sort={by}" for by in ("trending", "recent", "size")]
    paths += ["watches", "events?limit=200", *(f"events?limit=200&after={one['id']}" for one in events[199::200])]
    topics = {event["data"][name] for event in events for name in ("topic_id", "new_topic_id") if name in event["data"]}
    paths += [f"topics/{id}{part}" for id in sorted(topics) for part in ("", "/documents")]
    return {path: client.get(path).raise_for_status().json() for path in (STREAM, *(f"{STREAM}/{p}" for p in paths))}


def _make(release, folder, database_url, read_database):
    with embedded_redis(folder) as url, Redis.from_url(url, protocol=2) as redis:
        stores = {"redis_url": url, "database_url": database_url, "data_dir": folder}
        with serving(release, memory_days=3, upkeep_seconds=0.2, **stores) as client:
            posted = _use(client, redis)
            case = {"posted": posted, "answers": read_answers(client), "export": exported(client, STREAM)}
        subprocess.run(**command_of(release, "backup", folder / "backup", **stores), check=True)
        with ZipFile(folder / "backup") as backup:
            shelves = [backup.read(name).decode().splitlines() for name in backup.namelist() if name != "redis.rdb"]
        return case | {"commands": dump(redis, "*"), "shelves": shelves} | read_database()


def _read_postgres(url):
    command = [find_programs() / "pg_dump", "--inserts", "--no-owner", url]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    # Only psql takes the first kind of line, and not every version of the server the second.
    return {"postgres": "\n".join(line for line in lines if not line.startswith(("\\", "SET ")))}


def main(release):
    CASES.mkdir(exist_ok=True)
    with TemporaryDirectory() as scratch, running_postgres() as server:
        folder, url = Path(scratch), server.new_database()
        file = folder / "archive.sqlite"
        cases = {
            "sqlite": _make(release, folder / "a", f"sqlite:///{file}", lambda: {"sqlite": read_sqlite(file)}),
            "postgres": _make(release, folder / "b", url, lambda: _read_postgres(url)),
        }
    for kind, case in cases.items():
        (CASES / f"0.2.0-{kind}.json.gz").write_bytes(gzip.compress(json.dumps(case).encode(), mtime=0))


if __name__ == "__main__":
    main(sys.argv[1])
