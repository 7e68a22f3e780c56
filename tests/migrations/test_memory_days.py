"""What the real release 0.2.0 stored with `--memory-days`, when part of a stream had left Redis for its shelf."""

import json
import sqlite3
from collections import Counter
from contextlib import closing
from zipfile import ZipFile

import pytest
from redis import Redis
from redis.crc import key_slot
from sqlalchemy import inspect

from tests.migrations.old_release import assert_whole, read_case
from tests.promises.dumps import contents, load
from tests.promises.places import in_place, write_backup
from tests.promises.stored import NAME, STREAM
from tests.support.command import run
from tests.support.servers import ApiProcess, free_port, wait_until
from tests.support.topologies import SLOTS, Nodes
from tests.support.wire import all_items, exported
from topicwire.archive.tables import SCHEMA
from topicwire.domain.digests import id_digest
from topicwire.service.process.stores import open_database
from topicwire.store.embedded.server import embedded_redis
from topicwire.store.redis.layout import keys_of, stream_key


def options(folder, database):
    return ["--data-dir", folder, *(f"--database-url={url}" for url in database.values())]


def found(client, query):
    wait_until(lambda: client.get(f"{STREAM}/search", params={"q": query}).json()["progress"] == 1)
    return sorted(item["id"] for item in all_items(client, f"{STREAM}/search", q=query, limit=1000))


def test_it_opens_whole_and_nothing_of_the_old_format_is_left(case, database, tmp_path):
    with in_place(case, tmp_path, **database) as url, Redis.from_url(url) as redis:
        assert redis.hlen(stream_key(NAME, "shelved")) > 100 and redis.hlen(stream_key(NAME, "texts")) > 50
        with ApiProcess(url, data_dir=tmp_path, **database) as server:
            assert_whole(server.client, case)
            assert found(server.client, "quillfeather") == ["d10", "d230"]
            assert found(server.client, "-nothing") == sorted(document["id"] for document in case["export"])
        assert {key.decode() for key in redis.keys(stream_key("*", "*"))} <= set(keys_of(NAME))
    with closing(open_database(database.get("database_url"), tmp_path)) as own, own.reading() as connection:
        tables = {name for name in inspect(connection).get_table_names() if not name.startswith("topicwire_terms_1")}
        rewritten = connection.exec_driver_sql("SELECT digest FROM topicwire_documents WHERE is_rewritten").scalars()
        assert tables == set(SCHEMA.tables) and set(rewritten) == {id_digest("d10"), id_digest("d230")}


def test_it_opens_whole_in_a_cluster(tmp_path):
    case = read_case("sqlite")
    with in_place(case | {"commands": []}, tmp_path), Nodes(tmp_path) as nodes:
        primaries, _ = nodes.cluster()
        for number, node in enumerate(primaries):
            load(node, [one for one in case["commands"] if key_slot(one[1].encode()) * 3 // SLOTS == number])
        with ApiProcess(nodes.url("rediss+cluster", primaries[:1]), data_dir=tmp_path) as server:
            assert_whole(server.client, case)


def test_the_stream_goes_on(case, database, tmp_path):
    with (
        in_place(case, tmp_path, **database) as url,
        ApiProcess(url, data_dir=tmp_path, no_worker=False, upkeep_seconds=0.2, **database) as server,
    ):
        client = server.client

        def post(records, **parameters):
            answers = client.post(f"{STREAM}/documents/batch", json=records, params=parameters).json()["items"]
            return {answer.get("outcome") or answer["error"]["status"] for answer in answers}

        def alerts():
            events = all_items(client, f"{STREAM}/events", types="watch.matched")
            return [(event["data"]["watch_id"], event["data"]["document"]["id"]) for event in events]

        told = alerts()
        assert post(case["posted"]) == {"unchanged"} and post([{"id": "d20", "title": "Erased"}]) == {410}
        # Each still matches its watch, which has told of it or of its topic.
        watched = [one for one in case["posted"] if one.get("source") in ("outlet-1", "outlet-2")]
        updates = [one | {"text": "Zorblatt"} for one in watched if not one["id"].startswith("copy")]
        assert post(updates, replace=True) == {"updated"} and alerts() == told
        assert found(client, "zorblatt") == sorted(one["id"] for one in updates)

        (waiting,) = (watch for watch in all_items(client, f"{STREAM}/watches") if watch["min_sources"] > 1)
        client.patch(f"{STREAM}/watches/{waiting['id']}", json={"min_sources": 1}).raise_for_status()
        assert {watch_id for watch_id, _ in alerts()[len(told) :]} == {waiting["id"]}

        for one in updates[::3]:
            client.delete(f"{STREAM}/documents/{one['id']}").raise_for_status()
        assert post([case["posted"][-1] | {"id": "new", "source": "Another"}]) == {"created"}
        job = client.post(f"{STREAM}/recluster").json()
        wait_until(lambda: client.get(f"{STREAM}/jobs/{job['id']}").json()["finished_at"])
        assert client.get(f"{STREAM}/jobs/{job['id']}").json()["status"] == "succeeded"
        documents, topics = exported(client, STREAM), all_items(client, f"{STREAM}/topics")
        assert len(documents) == len(case["export"]) + 1 - len(updates[::3])
        counts = Counter(document["current_topic_id"] for document in documents if document["current_topic_id"])
        assert {topic["id"]: topic["document_count"] for topic in topics} == counts


@pytest.mark.parametrize("has_its_database", [False, True])
def test_its_backup_restores_whole(case, database, tmp_path, has_its_database):
    if has_its_database:  # Only Redis was lost.
        with in_place(case | {"commands": []}, tmp_path, **database):
            pass
    said = run("restore", write_backup(case, tmp_path / "backup"), *options(tmp_path, database), check=True).stderr
    assert f"Migrating stream {NAME}" in said
    with embedded_redis(tmp_path) as url, ApiProcess(url, data_dir=tmp_path, **database) as server:
        assert_whole(server.client, case)


def test_a_backup_changes_nothing_and_is_as_that_release_made_it(case, database, tmp_path):
    def schema():
        with closing(open_database(database.get("database_url"), tmp_path)) as own, own.reading_untouched() as link:
            return inspect(link).get_table_names(), link.exec_driver_sql("SELECT * FROM topicwire_archive").all()

    def rows(lines):
        return sorted(json.dumps(json.loads(line), sort_keys=True) for line in lines)

    with in_place(case, tmp_path, **database) as url, Redis.from_url(url) as redis:
        before = contents(redis, "*"), schema()
        run("backup", tmp_path / "backup", *options(tmp_path, database), check=True)
        assert (contents(redis, "*"), schema()) == before
        refused = run("backup", tmp_path / "other", "--redis-url", url, "--data-dir", tmp_path / "elsewhere")
        assert refused.returncode == 1 and "--database-url" in refused.stderr
    with ZipFile(tmp_path / "backup") as backup:
        shelves = [backup.read(name).splitlines() for name in backup.namelist() if name.startswith("shelves/")]
    assert list(map(rows, shelves)) == list(map(rows, case["shelves"]))


def test_a_start_without_its_database_is_refused_and_changes_nothing(tmp_path):
    case = read_case("sqlite")
    with in_place(case, tmp_path) as url, Redis.from_url(url) as redis:
        before = contents(redis, NAME)
        refused = run("serve", "--port", free_port(), "--redis-url", url, "--data-dir", tmp_path / "elsewhere")
        assert refused.returncode == 1 and "--database-url" in refused.stderr and contents(redis, NAME) == before
        with ApiProcess(url, data_dir=tmp_path) as server:
            assert_whole(server.client, case)


@pytest.mark.parametrize(
    "damage", ["DELETE FROM topicwire_records", "UPDATE topicwire_records SET data = CAST(data || 'x' AS BLOB)"]
)
def test_a_lost_record_stops_the_migration_until_that_is_accepted(tmp_path, damage):
    case = read_case("sqlite")
    with in_place(case, tmp_path) as url:
        with closing(sqlite3.connect(tmp_path / "archive" / "archive.sqlite")) as connection, connection:
            assert connection.execute(f"{damage} WHERE name = ?", [id_digest("d30")]).rowcount
        refused = run("rebuild", "--data-dir", tmp_path)
        assert refused.returncode == 1 and "--accept-loss" in refused.stderr
        assert id_digest("d30") in run("rebuild", "--data-dir", tmp_path, "--accept-loss", check=True).stderr
        with ApiProcess(url, data_dir=tmp_path) as server:
            documents, topics = exported(server.client, STREAM), all_items(server.client, f"{STREAM}/topics")
            assert [one["id"] for one in documents] == [one["id"] for one in case["export"] if one["id"] != "d30"]
            assert sum(topic["document_count"] for topic in topics) == sum(bool(one["topic_id"]) for one in documents)
            again = next(one for one in case["posted"] if one["id"] == "d30")
            assert server.client.post(f"{STREAM}/documents", json=again).status_code == 201


def test_topics_whose_records_are_lost_are_made_again_from_their_documents(tmp_path):
    case = read_case("sqlite")
    with in_place(case, tmp_path) as url, Redis.from_url(url) as redis:
        with closing(sqlite3.connect(tmp_path / "archive" / "archive.sqlite")) as connection, connection:
            lost = [(id.decode(),) for id in redis.hkeys(stream_key(NAME, "shelved_topics"))]
            assert connection.executemany("DELETE FROM topicwire_records WHERE name = ?", lost).rowcount > 20
        run("rebuild", "--data-dir", tmp_path, "--accept-loss", check=True)
        with ApiProcess(url, data_dir=tmp_path) as server:
            counts = Counter(one["current_topic_id"] for one in case["export"] if one["topic_id"])
            assert {one["id"]: one["document_count"] for one in all_items(server.client, f"{STREAM}/topics")} == counts
            for id in {document["topic_id"] for document in case["export"]} - {None}:
                server.client.get(f"{STREAM}/topics/{id}").raise_for_status()
            for document in case["export"][:20]:
                server.client.delete(f"{STREAM}/documents/{document['id']}").raise_for_status()
