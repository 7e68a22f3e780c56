"""`backup` and `restore`, with real servers."""

import json
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from zipfile import ZipFile

import pytest
from redis import Redis

from tests.promises.dumps import contents, load
from tests.promises.likeness import without_cursors
from tests.promises.places import in_place, write_backup
from tests.promises.records import PRESENT, read_stored
from tests.promises.stored import NAME
from tests.support.command import run
from tests.support.servers import ApiProcess, environment, free_port, wait_until
from tests.support.weights import weights_file
from tests.support.wire import all_items, exported, invented_records
from topicwire.archive.tables import SCHEMA_VERSION
from topicwire.store.embedded.server import embedded_redis
from topicwire.store.redis.layout import FORMAT_VERSION, PAIRING, keys_of, stream_key

STREAM = "/v1/streams/news"
DATABASE = "archive/archive.sqlite"
WITH_KEY = environment({"api_keys": "w"})


def test_a_backup_under_load_restores_one_moment_that_search_follows(tmp_path, database):
    records, file = invented_records(2000, minutes_apart=1), tmp_path / "backup"
    options = ["--data-dir", tmp_path / "old", *(f"--database-url={url}" for url in database.values())]
    with embedded_redis(tmp_path / "old") as url, ApiProcess(url, data_dir=tmp_path / "old", **database) as server:
        server.client.post(f"{STREAM}/documents/batch", json=records[:50]).raise_for_status()
        with ThreadPoolExecutor() as threads:
            backing_up, unsent = threads.submit(run, "backup", file, *options), iter(records[50:])
            while not backing_up.done() and (record := next(unsent, None)):
                server.client.post(f"{STREAM}/documents", json=record).raise_for_status()
        assert backing_up.result().returncode == 0, backing_up.result().stderr
        server.client.post(f"{STREAM}/documents", json={"title": "After the backup"}).raise_for_status()
        before = without_cursors(exported(server.client, STREAM))
    assert file.stat().st_mode & 0o077 == 0 and not list((tmp_path / "old").rglob("dump.rdb"))

    assert "Streams restored: 1." in run("restore", file, "--data-dir", tmp_path / "new").stderr.splitlines()
    with embedded_redis(tmp_path / "new") as url, ApiProcess(url, data_dir=tmp_path / "new") as server:
        after = without_cursors(exported(server.client, STREAM))
        assert 50 <= len(after) < len(before) and after == before[: len(after)]
        assert sum(topic["document_count"] for topic in all_items(server.client, f"{STREAM}/topics")) == len(after)
        wait_until(lambda: server.client.get(f"{STREAM}/search?q=backup").json()["progress"] == 1)
        found = all_items(server.client, f"{STREAM}/search", q="-nothing", limit=1000)
        assert sorted(item["id"] for item in found) == sorted(document["id"] for document in after)
        again = [server.client.post(f"{STREAM}/documents", json=one) for one in records[len(after) - 1 :][:2]]
        assert [answer.status_code for answer in again] == [200, 201]


def test_what_happens_between_the_snapshot_and_the_database_is_restored_too(tmp_path):
    """The file is put together from two backups, so that the database is surely ahead."""
    records, old = invented_records(40), tmp_path / "old"
    with embedded_redis(old) as url, ApiProcess(url, data_dir=old) as server:
        for stream in (STREAM, "/v1/streams/deleted"):
            server.client.post(f"{stream}/documents/batch", json=records[:20]).raise_for_status()
        run("backup", tmp_path / "redis.rdb", "--data-dir", old, check=True)
        for stream in (STREAM, "/v1/streams/created"):
            server.client.post(f"{stream}/documents/batch", json=records[20:]).raise_for_status()
        for path in (f"{STREAM}/documents/d3", "/v1/streams/deleted"):
            server.client.delete(path).raise_for_status()
        before = [without_cursors(exported(server.client, stream)) for stream in (STREAM, "/v1/streams/created")]
        run("backup", tmp_path / "database.jsonl", "--data-dir", old, check=True)
    with ZipFile(tmp_path / "backup", "w") as backup:
        for name in ("redis.rdb", "database.jsonl"):
            with ZipFile(tmp_path / name) as own:
                backup.writestr(name, own.read(name))
    run("restore", tmp_path / "backup", "--data-dir", tmp_path / "new", check=True)
    with embedded_redis(tmp_path / "new") as url, ApiProcess(url, data_dir=tmp_path / "new") as server:
        assert [one["name"] for one in all_items(server.client, "/v1/streams")] == ["created", "news"]
        assert [without_cursors(exported(server.client, one)) for one in (STREAM, "/v1/streams/created")] == before
        assert server.client.post(f"{STREAM}/documents", json=records[3]).status_code == 410


@pytest.mark.parametrize("order", [1, -1], ids=["to PostgreSQL", "to SQLite"])
def test_a_backup_holds_both_stores_and_fits_the_other_database(tmp_path, postgres, order):
    def shown(client):
        wait_until(lambda: client.get(f"{STREAM}/search?q=any").json()["progress"] == 1)
        analysis = client.get(f"{STREAM}/analyses/{job['id']}").json()
        return (
            without_cursors(exported(client, STREAM)),
            all_items(client, f"{STREAM}/topics"),
            client.get(f"{STREAM}/events").json(),
            analysis,
            *(
                client.get(path).raise_for_status().json()
                for path in (f"{STREAM}/watches", f"{STREAM}/tune", "/v1/keys")
            ),
            client.get(f"{STREAM}/briefing?since=2026-03-02", headers={"Authorization": f"Bearer {key}"}).json()[
                "items"
            ],
        )

    file, (old, new) = tmp_path / "backup", [f"sqlite:///{tmp_path}/own.sqlite", postgres.new_database()][::order]
    settings = {"upkeep_seconds": 0.1, "no_worker": False, "api_keys": "w"}
    with embedded_redis(tmp_path / "old") as url, ApiProcess(url, database_url=old, **settings) as server:
        server.client.headers["Authorization"] = "Bearer w"
        key = server.client.post("/v1/keys", json={"name": "A desk", "streams": ["news"]}).json()["key"]
        server.client.put(STREAM, json={"window_days": 2, "revive_days": 2}).raise_for_status()
        server.client.put(f"{STREAM}/tune", content=weights_file(0.5)).raise_for_status()
        server.client.post(f"{STREAM}/watches", json={"query": "source:outlet-1"}).raise_for_status()
        server.client.post(f"{STREAM}/documents/batch", json=invented_records(60, minutes_apart=240)).raise_for_status()
        job = server.client.post(f"{STREAM}/analyses", json={"model": "spk", "topics": 3}).json()
        wait_until(lambda: server.client.get(f"{STREAM}/jobs/{job['id']}").json()["finished_at"], 600)
        before = shown(server.client)
        assert len(before[0]) == 60 and before[3]["status"] == "succeeded" and '"id": "d' in json.dumps(before[3])
        assert "--database-url" in run("backup", file, "--redis-url", url, "--data-dir", tmp_path / "none").stderr
        assert not file.exists() and run("backup", file, "--redis-url", url, "--database-url", old).returncode == 0
    with embedded_redis(tmp_path / "new") as url:
        assert "topicwire rebuild" in run("restore", file, "--redis-url", url, "--database-url", old).stderr
        assert run("restore", file, "--redis-url", url, "--database-url", new, "--with-keys").returncode == 0
        with ApiProcess(url, database_url=new, api_keys="w") as server:
            server.client.headers["Authorization"] = "Bearer w"
            assert shown(server.client) == before


def test_a_key_that_was_revoked_after_the_backup_stays_off_with_its_webhooks(tmp_path):
    file, operator = tmp_path / "backup", {"Authorization": "Bearer w"}
    settings = {"api_keys": "w", "allow_private_addresses": "127.0.0.1"}
    with embedded_redis(tmp_path / "old") as url, ApiProcess(url, data_dir=tmp_path / "old", **settings) as server:
        wanted = {"name": "A desk", "streams": ["news"], "access": "write"}
        made = server.client.post("/v1/keys", json=wanted, headers=operator).json()
        customer, hook = {"Authorization": f"Bearer {made['key']}"}, {"url": str(server.client.base_url)}
        path = server.client.post(f"{STREAM}/webhooks", json=hook, headers=customer).headers["location"]
        run("backup", file, "--redis-url", url, "--data-dir", tmp_path / "old", check=True)
        server.client.delete(f"/v1/keys/{made['id']}", headers=operator).raise_for_status()

    said = run("restore", file, "--data-dir", tmp_path / "new", check=True).stderr
    with embedded_redis(tmp_path / "new") as url, ApiProcess(url, data_dir=tmp_path / "new", **settings) as server:
        assert server.client.get(STREAM, headers=customer).status_code == 401
        assert not server.client.get(path, headers=operator).json()["enabled"]
        assert [key["name"] for key in server.client.get("/v1/keys", headers=operator).json()["items"]] == ["A desk"]
    assert "--with-keys" in said and "\n- Delete the documents" in said


@pytest.fixture(scope="module")
def backed_up(tmp_path_factory):
    """A backup of a stream that uses every stored part, in another of Redis's databases than the first.

    With it come that stream's keys, and the folder of its database.
    """
    folder, stored = tmp_path_factory.mktemp("backup"), read_stored(PRESENT)
    with in_place(stored | {"commands": []}, folder) as url, Redis.from_url(f"{url}?db=3") as redis:
        redis.config_set("repl-diskless-sync", "no")  # The other way in which a server sends its snapshot.
        load(redis, stored["commands"])
        run("backup", folder / "backup", "--redis-url", f"{url}?db=3", "--data-dir", folder, check=True)
        return folder / "backup", lasting(redis), folder


def lasting(redis):
    """A restore makes a new pairing."""
    return [part for part in contents(redis, NAME) if part[0] != PAIRING]


def test_every_stored_part_comes_back_and_no_stream_is_overwritten(backed_up, tmp_path):
    file, stored, _ = backed_up
    with embedded_redis(tmp_path) as url, Redis.from_url(url) as redis:
        run("restore", file, "--redis-url", url, "--data-dir", tmp_path, "--with-keys", check=True)
        assert lasting(redis) == stored
        again = run("restore", file, "--redis-url", url, "--data-dir", tmp_path / "another")
        assert again.returncode == 1 and "streams here already" in again.stderr
    again = run("restore", file, "--data-dir", tmp_path / "b", f"--database-url=sqlite:///{tmp_path}/{DATABASE}")
    assert again.returncode == 1 and "other streams" in again.stderr


def test_the_snapshot_alone_is_restored_only_beside_its_database(backed_up, tmp_path):
    file, stored, folder = backed_up
    with embedded_redis(tmp_path) as url, Redis.from_url(url) as redis, ZipFile(file) as backup:
        command = "restore", backup.extract("redis.rdb", tmp_path), "--redis-url", url, "--with-keys", "--data-dir"
        assert "only Redis's file" in run(*command, tmp_path / "empty").stderr and not redis.keys()
        shutil.copytree(folder / "archive", tmp_path / "archive")
        run(*command, tmp_path, check=True)
        assert lasting(redis) == stored


def test_a_restore_that_is_cut_short_is_not_served_and_can_be_made_again(backed_up, tmp_path, database):
    file, stored, _ = backed_up
    with embedded_redis(tmp_path) as url, Redis.from_url(url) as redis:
        stores = ["--redis-url", url, "--data-dir", tmp_path, *(f"--database-url={one}" for one in database.values())]
        redis.config_set("maxmemory", redis.info("memory")["used_memory"] + 400_000)
        assert run("restore", file, *stores, "--with-keys").returncode == 1 and redis.keys(stream_key(NAME, "*"))
        redis.config_set("maxmemory", 0)
        assert "Redis knows nothing of" in run("serve", "--port", free_port(), *stores, env=WITH_KEY).stderr
        run("restore", file, *stores, "--with-keys", check=True)
        assert lasting(redis) == stored


@pytest.mark.parametrize("part", ["Redis", "database"])
def test_a_later_format_is_refused(tmp_path, part):
    stored, data = read_stored(PRESENT), tmp_path / "data"
    if part == "Redis":
        stored["commands"].append(["HSET", keys_of(NAME).meta, "format", FORMAT_VERSION + 1])
    else:
        stored["database"][0] = json.dumps({"version": SCHEMA_VERSION + 1}) + "\n"
    refusals = [run("restore", write_backup(stored, tmp_path / "backup"), "--data-dir", data)]
    assert not data.exists()
    with in_place(stored, data) as url:
        if part == "Redis":
            with ApiProcess(url, data_dir=data, api_keys="w") as server:
                answer = server.client.get(f"/v1/streams/{NAME}", headers={"Authorization": "Bearer w"})
                assert answer.status_code == 503 and "upgrade topicwire" in answer.json()["detail"]
        else:
            with closing(sqlite3.connect(data / DATABASE)) as connection, connection:
                connection.execute("UPDATE topicwire_archive SET version = version + 1")
            refusals.append(run("serve", "--port", free_port(), "--redis-url", url, "--data-dir", data, env=WITH_KEY))
        refusals.append(run("backup", tmp_path / "other", "--data-dir", data))
    for refusal in refusals:
        assert refusal.returncode == 1 and "upgrade topicwire" in refusal.stderr and "Traceback" not in refusal.stderr


@pytest.mark.parametrize("damage", ["cut short", "a changed byte", "Redis's own, cut short", "another kind of file"])
def test_a_damaged_backup_is_refused_before_anything_is_written(backed_up, tmp_path, damage):
    data = backed_up[0].read_bytes()
    damaged = {"cut short": data[:-20], "a changed byte": data[:999] + bytes([data[999] ^ 1]) + data[1000:]}
    with ZipFile(backed_up[0]) as backup:
        damaged["Redis's own, cut short"] = backup.read("redis.rdb")[:-20]
    (tmp_path / "damaged").write_bytes(damaged.get(damage, b"{}"))
    result = run("restore", tmp_path / "damaged", "--data-dir", tmp_path / "data")
    assert result.returncode == 1 and "Traceback" not in result.stderr and not (tmp_path / "data").exists()


def test_a_failed_backup_keeps_the_earlier_one(tmp_path):
    (file := tmp_path / "backup").write_text("earlier")
    assert "holds no data" in run("backup", file, "--data-dir", tmp_path / "typo").stderr
    with embedded_redis(tmp_path / "data") as url, Redis.from_url(url) as redis:
        redis.execute_command("ACL", "SETUSER", "default", "-@dangerous")
        assert "+sync" in run("backup", file, "--redis-url", url, "--data-dir", tmp_path / "data").stderr
    assert file.read_text() == "earlier" and sorted(path.name for path in tmp_path.iterdir()) == ["backup", "data"]
