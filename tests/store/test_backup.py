"""Backups that are made with each store's own tools."""

import asyncio
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import pytest

from tests.promises.likeness import without_cursors
from tests.support.command import run
from tests.support.postgres import find_programs
from tests.support.servers import ApiProcess, free_port, wait_until
from tests.support.wire import all_items, exported, invented_records
from topicwire.store.embedded.program import find_program
from topicwire.store.embedded.server import embedded_redis
from topicwire.store.errors import UnusableStore
from topicwire.store.redis.backup import fetch_snapshot

STREAM = "/v1/streams/news"
RECORDS = invented_records(150, minutes_apart=60)


def back_up(url, file):
    server = find_program().path
    cli = server.with_name(server.name.replace("server", "cli"))
    subprocess.run([cli, "-s", url.removeprefix("unix://"), "--rdb", file], check=True, capture_output=True)


def restore(file, folder):
    shutil.rmtree(folder / "appendonlydir")
    shutil.copy(file, folder / "appendonly.aof")


def post(client, records):
    return [client.post(f"{STREAM}/documents", json=record).raise_for_status() for record in records]


def test_a_redis_that_is_put_back_to_its_snapshot_loses_no_document(tmp_path):
    with embedded_redis(tmp_path) as url:
        pass
    with ApiProcess(url, snapshot_after_bytes=1, upkeep_seconds=0.1) as server, ThreadPoolExecutor() as threads:
        client = server.client
        with embedded_redis(tmp_path):
            answers = post(client, RECORDS[:50])
            posting = threads.submit(post, client, RECORDS[50:-2])
            back_up(url, tmp_path / "backup.rdb")
            answers += posting.result() + post(client, RECORDS[-2:-1])
            events, before = all_items(client, f"{STREAM}/events"), without_cursors(exported(client, STREAM))
        restore(tmp_path / "backup.rdb", tmp_path / "redis")

        with embedded_redis(tmp_path):  # The API has stayed up, with a working copy from after the backup.
            wait_until(lambda: client.get(STREAM).json().get("document_count") == len(before))
            assert without_cursors(exported(client, STREAM)) == before
            restored = all_items(client, f"{STREAM}/events")
            assert restored and restored == events[: len(restored)]
            *again, last = post(client, RECORDS)
            assert {answer.status_code for answer in again} == {200} and last.status_code == 201
            assert [answer.json()["topic_id"] for answer in again] == [answer.json()["topic_id"] for answer in answers]

        with embedded_redis(tmp_path):  # What is written after a restore lasts too.
            assert [document["id"] for document in exported(client, STREAM)] == [record["id"] for record in RECORDS]


def test_a_dump_of_postgres_alone_is_restored_by_a_rebuild(tmp_path, postgres):
    """The steps for a Cluster, under "Backup and restore" in docs/operations.md."""
    old, new, file = postgres.new_database(), postgres.new_database(), tmp_path / "dump"
    with embedded_redis(tmp_path / "old") as url, ApiProcess(url, database_url=old) as server:
        server.client.post(f"{STREAM}/documents/batch", json=RECORDS[:-1]).raise_for_status()
        before = without_cursors(exported(server.client, STREAM))
        subprocess.run([find_programs() / "pg_dump", "--format=custom", "--file", file, old], check=True)
    subprocess.run([find_programs() / "pg_restore", "--dbname", new, file], check=True)
    with embedded_redis(tmp_path / "new") as url:
        run("rebuild", "--redis-url", url, "--database-url", new, check=True)
        with ApiProcess(url, database_url=new) as server:
            assert without_cursors(exported(server.client, STREAM)) == before
            assert [answer.status_code for answer in post(server.client, RECORDS[-2:])] == [200, 201]


def test_a_backup_of_a_cluster_is_refused_with_the_steps_of_the_manual():
    with pytest.raises(UnusableStore, match=r"database alone, as with pg_dump.*topicwire rebuild"):
        asyncio.run(fetch_snapshot(f"redis+cluster://127.0.0.1:{free_port()}", BytesIO()))
