"""The steps under "Backup and restore" in docs/operations.md."""

import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

from tests.support.servers import ApiProcess
from tests.support.wire import all_items, exported, invented_records, rebuilt_topics
from topicwire.store.embedded.program import find_program
from topicwire.store.embedded.server import embedded_redis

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


def test_a_backup_taken_under_load_restores_one_moment_and_ingest_goes_on(tmp_path):
    with embedded_redis(tmp_path) as url:
        pass
    with ApiProcess(url, snapshot_after_bytes=1, upkeep_seconds=0.1) as server, ThreadPoolExecutor() as threads:
        client = server.client
        with embedded_redis(tmp_path):
            answers = post(client, RECORDS[:50])
            posting = threads.submit(post, client, RECORDS[50:-1])
            back_up(url, tmp_path / "backup.rdb")
            answers += posting.result() + post(client, RECORDS[-1:])
            events = all_items(client, f"{STREAM}/events")
        restore(tmp_path / "backup.rdb", tmp_path / "redis")

        with embedded_redis(tmp_path):  # The API has stayed up, with a working copy from after the backup.
            count = client.get(STREAM).json()["document_count"]
            assert 50 <= count < len(RECORDS)
            restored = all_items(client, f"{STREAM}/events")
            assert restored == events[: len(restored)]
            again = post(client, RECORDS)
            assert [answer.status_code for answer in again] == [200] * count + [201] * (len(RECORDS) - count)
            assert [answer.json()["topic_id"] for answer in again] == [answer.json()["topic_id"] for answer in answers]

        with embedded_redis(tmp_path):  # What is written after a restore lasts too.
            current = {document["id"]: document["current_topic_id"] for document in exported(client, STREAM)}
            assert current == rebuilt_topics([answer.json() for answer in again], all_items(client, f"{STREAM}/events"))
