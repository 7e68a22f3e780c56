"""`backup` and `restore`, with real servers."""

import json
from concurrent.futures import ThreadPoolExecutor
from zipfile import ZipFile

import pytest
from redis import Redis

from tests.promises.dumps import dump, load
from tests.promises.records import RELEASES, read_stored
from tests.promises.stored import NAME
from tests.support.command import run
from tests.support.servers import ApiProcess, wait_until
from tests.support.weights import weights_file
from tests.support.wire import all_items, exported, invented_records
from topicwire.store.embedded.server import embedded_redis
from topicwire.store.redis.layout import keys_of

STREAM = "/v1/streams/news"


def test_a_backup_under_load_restores_one_moment_that_search_follows(tmp_path):
    records, file = invented_records(2000, minutes_apart=1), tmp_path / "backup"
    with embedded_redis(tmp_path / "old") as url, ApiProcess(url, data_dir=tmp_path / "new") as server:
        server.client.post(f"{STREAM}/documents/batch", json=records[:50]).raise_for_status()
        with ThreadPoolExecutor() as threads:
            backing_up, unsent = threads.submit(run, "backup", file, "--data-dir", tmp_path / "old"), iter(records[50:])
            while not backing_up.done() and (record := next(unsent, None)):
                server.client.post(f"{STREAM}/documents", json=record).raise_for_status()
        assert backing_up.result().returncode == 0, backing_up.result().stderr
        server.client.post(f"{STREAM}/documents", json={"title": "After the backup"}).raise_for_status()
        before = exported(server.client, STREAM)
        assert server.client.get(f"{STREAM}/search?q=backup").json()["total"] == 1
    assert file.stat().st_mode & 0o077 == 0 and not list((tmp_path / "old").rglob("dump.rdb"))

    assert run("restore", file, "--data-dir", tmp_path / "new").stderr.startswith("Streams restored: 1.\n")
    with embedded_redis(tmp_path / "new") as url, ApiProcess(url, data_dir=tmp_path / "new") as server:
        after = exported(server.client, STREAM)
        assert 50 <= len(after) < len(before) and after == before[: len(after)]
        while server.client.get(f"{STREAM}/search?q=backup").json()["progress"] < 1:
            pass
        found = all_items(server.client, f"{STREAM}/search", q="-nothing", limit=1000)
        assert sorted(item["id"] for item in found) == sorted(document["id"] for document in after)
        assert server.client.post(f"{STREAM}/documents", json={"title": "After the backup"}).status_code == 201


def test_a_backup_holds_what_has_left_redis_and_fits_another_database(tmp_path, postgres):
    def shown(client):
        analysis = client.get(f"{STREAM}/analyses/{job['id']}").json()
        return (
            exported(client, STREAM),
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

    file, old, new = tmp_path / "backup", f"sqlite:///{tmp_path}/old.sqlite", postgres.new_database()
    settings = {"memory_days": 0, "upkeep_seconds": 0.1, "no_worker": False, "api_keys": "w"}
    with (
        embedded_redis(tmp_path / "old") as url,
        Redis.from_url(url) as redis,
        ApiProcess(url, database_url=old, **settings) as server,
    ):
        server.client.headers["Authorization"] = "Bearer w"
        key = server.client.post("/v1/keys", json={"name": "A desk", "streams": ["news"]}).json()["key"]
        server.client.put(STREAM, json={"window_days": 2, "revive_days": 2}).raise_for_status()
        server.client.put(f"{STREAM}/tune", content=weights_file(0.5)).raise_for_status()
        server.client.post(f"{STREAM}/watches", json={"query": "source:outlet-1"}).raise_for_status()
        server.client.post(f"{STREAM}/documents/batch", json=invented_records(60, minutes_apart=240)).raise_for_status()
        wait_until(lambda: redis.exists(keys_of("news").shelved_topics) and not redis.exists(keys_of("news").texts))
        job = server.client.post(f"{STREAM}/analyses", json={"model": "spk", "topics": 3}).json()
        wait_until(lambda: server.client.get(f"{STREAM}/jobs/{job['id']}").json()["finished_at"], 600)
        before = shown(server.client)
        assert len(before[0]) == 60 and before[3]["status"] == "succeeded" and '"id": "d' in json.dumps(before[3])
        assert "--database-url" in run("backup", file, "--redis-url", url, "--data-dir", tmp_path / "none").stderr
        assert not file.exists() and run("backup", file, "--redis-url", url, "--database-url", old).returncode == 0
    with embedded_redis(tmp_path / "new") as url:
        assert "--database-url" in run("restore", file, "--redis-url", url).stderr
        assert run("restore", file, "--redis-url", url, "--database-url", new, "--with-keys").returncode == 0
        with ApiProcess(url, database_url=new, api_keys="w") as server:
            server.client.headers["Authorization"] = "Bearer w"
            assert shown(server.client) == before


def test_a_key_that_was_revoked_after_the_backup_stays_off_with_its_webhooks(tmp_path):
    file, operator = tmp_path / "backup", {"Authorization": "Bearer w"}
    settings = {"api_keys": "w", "allow_private_addresses": "127.0.0.1"}
    with embedded_redis(tmp_path / "old") as url, ApiProcess(url, **settings) as server:
        wanted = {"name": "A desk", "streams": ["news"], "access": "write"}
        made = server.client.post("/v1/keys", json=wanted, headers=operator).json()
        customer, hook = {"Authorization": f"Bearer {made['key']}"}, {"url": str(server.client.base_url)}
        path = server.client.post(f"{STREAM}/webhooks", json=hook, headers=customer).headers["location"]
        run("backup", file, "--redis-url", url, "--data-dir", tmp_path / "old", check=True)
        server.client.delete(f"/v1/keys/{made['id']}", headers=operator).raise_for_status()

    said = run("restore", file, "--data-dir", tmp_path / "new", check=True).stderr
    with embedded_redis(tmp_path / "new") as url, ApiProcess(url, **settings) as server:
        assert server.client.get(STREAM, headers=customer).status_code == 401
        assert not server.client.get(path, headers=operator).json()["enabled"]
        assert [key["name"] for key in server.client.get("/v1/keys", headers=operator).json()["items"]] == ["A desk"]
    assert "--with-keys" in said and "Delete the documents" in said


def test_memory_days_needs_an_archive_that_all_processes_share(redis_url):
    result = run("serve", "--redis-url", redis_url, "--memory-days", "30")
    assert result.returncode == 2 and "--database-url" in result.stderr


@pytest.fixture(scope="module")
def backed_up(tmp_path_factory):
    """A backup of a stream that uses every stored part, in another database than the first; and that stream."""
    folder = tmp_path_factory.mktemp("backup")
    with embedded_redis(folder) as url, Redis.from_url(f"{url}?db=3") as redis:
        redis.config_set("repl-diskless-sync", "no")  # The other way in which a server sends its snapshot.
        load(redis, read_stored(RELEASES[0])["commands"])
        assert run("backup", folder / "backup", "--redis-url", url).returncode == 0
        return folder / "backup", contents(redis)


def contents(redis):
    """The order of a hash's fields means nothing."""
    commands = dump(redis, NAME)
    return [
        (key, sorted(zip(rest[::2], rest[1::2], strict=True)) if name == "HSET" else rest)
        for name, key, *rest in commands
    ]


def test_every_stored_part_comes_back_and_no_stream_is_overwritten(backed_up, tmp_path):
    file, stored = backed_up
    with embedded_redis(tmp_path) as url, Redis.from_url(url) as redis:
        with ZipFile(file) as backup:  # Redis's own snapshot is a backup too.
            assert run("restore", backup.extract("redis.rdb", tmp_path), "--redis-url", url).returncode == 0
        assert contents(redis) == stored
        again = run("restore", file, "--redis-url", url)
        assert again.returncode == 1 and "streams here already" in again.stderr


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
        assert "+sync" in run("backup", file, "--redis-url", url).stderr
    assert file.read_text() == "earlier" and sorted(path.name for path in tmp_path.iterdir()) == ["backup", "data"]
