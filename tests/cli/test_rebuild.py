"""`topicwire rebuild`, and the refusals that lead an operator to it."""

import shutil
import sqlite3
from contextlib import closing, contextmanager

from redis import Redis

from tests.support.command import json_lines, run
from tests.support.forks import Fork
from tests.support.servers import ApiProcess, free_port, wait_until
from tests.support.weights import weights_file
from tests.support.wire import all_items, exported, invented_records, rebuilt_topics
from topicwire.domain.digests import id_digest
from topicwire.store.embedded.server import embedded_redis, server_folder
from topicwire.store.redis.layout import keys_of

STREAM = "/v1/streams/news"
RECORDS = invented_records(60)


@contextmanager
def serving(folder):
    with embedded_redis(folder) as url, ApiProcess(url, data_dir=folder) as server:
        yield server.client


def post(client, records):
    return client.post(f"{STREAM}/documents/batch", json=records).raise_for_status().json()["items"]


def shown(client):
    return [one | {"cursor": None} for one in exported(client, STREAM)], all_items(client, f"{STREAM}/topics")


def refusal_to_serve(*options):
    refused = run("serve", "--port", free_port(), *options)
    assert refused.returncode == 1
    return refused.stderr


def copy_database(source, target):
    with closing(sqlite3.connect(source)) as one, closing(sqlite3.connect(target)) as other:
        one.backup(other)


def test_a_lost_redis_is_refused_until_it_is_rebuilt(tmp_path):
    with serving(tmp_path) as client:
        post(client, RECORDS)
        client.put(f"{STREAM}/tune", content=weights_file(0.5)).raise_for_status()
        before = shown(client), client.get(f"{STREAM}/tune").json()
    shutil.rmtree(server_folder(tmp_path))

    assert "run `topicwire rebuild`" in refusal_to_serve("--data-dir", tmp_path)
    assert "there is no stream 'other'" in run("rebuild", "other", "--data-dir", tmp_path).stderr
    rebuilt = run("rebuild", "--data-dir", tmp_path, check=True)
    assert "Rebuilding the window of stream news: 0 of 60 documents" in rebuilt.stderr and rebuilt.stdout == ""
    with serving(tmp_path) as client:
        assert (shown(client), client.get(f"{STREAM}/tune").json()) == before


def test_a_rebuild_waits_while_another_process_has_the_database_locked(tmp_path):
    with serving(tmp_path) as client:
        post(client, RECORDS)
        before = shown(client)

    with (
        closing(sqlite3.connect(tmp_path / "archive" / "archive.sqlite")) as database,
        (tmp_path / "log").open("w") as log,
    ):
        database.execute("BEGIN IMMEDIATE")
        with Fork("topicwire", "rebuild", "--data-dir", tmp_path, stderr=log.fileno()) as command:
            wait_until(lambda: command.poll() is not None or "database is locked" in (tmp_path / "log").read_text())
            database.rollback()
            assert command.wait(120) == 0
    assert "The rebuild waits" in (tmp_path / "log").read_text()
    with serving(tmp_path) as client:
        assert shown(client) == before


def test_a_rebuild_that_is_killed_goes_on_at_the_next_start(tmp_path):
    with serving(tmp_path) as client:
        post(client, RECORDS)
        before = shown(client)

    with (
        embedded_redis(tmp_path) as url,
        Redis.from_url(url) as redis,
        closing(sqlite3.connect(tmp_path / "archive" / "archive.sqlite")) as database,
    ):
        redis.delete(*keys_of("news"))
        database.execute("BEGIN IMMEDIATE")  # So the command cannot end before it is killed.
        with Fork("topicwire", "rebuild", "--data-dir", tmp_path):
            wait_until(lambda: redis.hexists(keys_of("news").meta, "repair"))
    with serving(tmp_path) as client:
        assert shown(client) == before


def test_a_process_with_another_database_refuses_to_start_and_says_what_to_set(tmp_path):
    with serving(tmp_path / "other") as client:
        post(client, RECORDS[:1])
    with embedded_redis(tmp_path / "own") as url, ApiProcess(url, data_dir=tmp_path / "own") as server:
        post(server.client, RECORDS[1:])
        for folder in ("empty", "other"):
            options = ("--redis-url", url, "--data-dir", tmp_path / folder)
            assert "set --database-url or TOPICWIRE_DATABASE_URL" in refusal_to_serve(*options)
            assert run("rebuild", *options).returncode == 1
        assert len(exported(server.client, STREAM)) == len(RECORDS) - 1


def test_an_older_database_has_its_losses_named_and_keeps_all_else(tmp_path):
    database, saved = tmp_path / "archive" / "archive.sqlite", tmp_path / "saved.sqlite"
    with serving(tmp_path) as client:
        old = post(client, RECORDS[:40])
        exported(client, STREAM)
        copy_database(database, saved)
        lost = post(client, RECORDS[40:50])
        client.post(f"{STREAM}/documents?replace=true", json=RECORDS[1] | {"title": "Revised"}).raise_for_status()
        client.delete(f"{STREAM}/documents/d2").raise_for_status()
        client.post(
            f"{STREAM}/topics/{old[5]['topic_id']}/merge", json={"topic_id": old[35]["topic_id"]}
        ).raise_for_status()
        client.post(f"{STREAM}/topics/{old[20]['topic_id']}/split", json={"document_ids": ["d20"]}).raise_for_status()
        watch = client.post(f"{STREAM}/watches", json={"query": "ferry"}).json()
        before = exported(client, STREAM)
    copy_database(saved, database)

    with serving(tmp_path) as client:
        refused = client.get(f"{STREAM}/topics")
        assert refused.status_code == 503 and "the database lacks commits" in refused.json()["detail"]
        post(client, RECORDS[50:51])

        named = run("rebuild", "--data-dir", tmp_path)
        assert named.returncode == 1 and "--accept-loss" in named.stderr
        missing = [{"id": one["id"], "is_outdated": False} for one in lost] + [{"id": "d1", "is_outdated": True}]
        missing = [one | {"stream": "news", "id_digest": id_digest(one["id"])} for one in missing]
        assert sorted(json_lines(named.stdout), key=lambda one: one["id"]) == sorted(missing, key=lambda one: one["id"])
        assert client.get(f"{STREAM}/topics").status_code == 503
        assert run("rebuild", "--data-dir", tmp_path, "--accept-loss", check=True).stdout == named.stdout

        documents, topics = shown(client)
        assert [one["id"] for one in documents] == [one["id"] for one in old if one["id"] != "d2"] + ["d50"]
        homes = rebuilt_topics(documents, all_items(client, f"{STREAM}/events"))
        assert all(one["current_topic_id"] == homes[one["id"]] for one in documents)
        assert homes["d5"] == homes["d35"] and homes["d20"] != old[20]["topic_id"]
        assert sum(topic["document_count"] for topic in topics) == len(documents)
        assert client.get(f"{STREAM}/watches").json()["items"] == [watch]
        assert client.get(f"{STREAM}/export", params={"after": before[0]["cursor"]}).status_code == 410
        again = post(client, RECORDS[40:50])
        assert {one["outcome"] for one in again} == {"created"}
        new_ids = [{one["topic_id"] for one in answers if one["is_new"]} for answers in (lost, again)]
        assert all(new_ids) and new_ids[0].isdisjoint(new_ids[1])


def test_a_story_that_has_lost_documents_is_not_confirmed_or_alerted_again(tmp_path):
    database, saved = tmp_path / "archive" / "archive.sqlite", tmp_path / "saved.sqlite"
    titles = ("Ferry runs aground off Skarvik", "Tugs reach the ferry aground off Skarvik")
    first, second = (
        {"id": source, "source": source, "title": title} for source, title in zip("ab", titles, strict=True)
    )
    with serving(tmp_path) as client:
        client.post(f"{STREAM}/watches", json={"query": "tugs", "every": "document"}).raise_for_status()
        post(client, [first])
        shown(client)
        copy_database(database, saved)
        post(client, [second])
        shown(client)
    copy_database(saved, database)

    run("rebuild", "--data-dir", tmp_path, "--accept-loss", check=True)
    with serving(tmp_path) as client:
        assert post(client, [second])[0]["outcome"] == "created"
        kinds = [event["type"] for event in all_items(client, f"{STREAM}/events")]
        assert kinds == ["topic.created", "topic.confirmed", "watch.matched"]


def test_an_older_database_brings_back_no_word_of_an_erased_document(tmp_path):
    database, saved = tmp_path / "archive" / "archive.sqlite", tmp_path / "saved.sqlite"
    titles = ("Quillfeather ferry aground off Skarvik", "Tugs reach ferry aground off Skarvik", "Bakers strike")
    with serving(tmp_path) as client:
        ferry, _, bakers = post(client, [{"id": str(n), "title": title} for n, title in enumerate(titles)])
        assert "Quillfeather" in str(shown(client)[1])
        copy_database(database, saved)
        client.delete(f"{STREAM}/documents/0").raise_for_status()
        # So the topic has as many documents as its old summary says.
        merge = client.post(f"{STREAM}/topics/{ferry['topic_id']}/merge", json={"topic_id": bakers["topic_id"]})
        assert merge.json()["id"] == ferry["topic_id"]
        shown(client)
    copy_database(saved, database)

    run("rebuild", "--data-dir", tmp_path, check=True)
    with serving(tmp_path) as client:
        assert "quillfeather" not in str([shown(client), all_items(client, f"{STREAM}/events")]).lower()
        assert client.post(f"{STREAM}/documents", json={"id": "0", "title": titles[0]}).status_code == 410
