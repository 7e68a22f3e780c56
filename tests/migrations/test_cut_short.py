"""A migration that gets `kill -9` goes on at the next start."""

import json
import signal
from contextlib import closing
from itertools import count
from tempfile import TemporaryFile

from redis import Redis

from tests.migrations.old_release import assert_whole, read_case
from tests.promises.dumps import contents
from tests.promises.places import in_place
from tests.promises.stored import NAME
from tests.support.forks import Fork
from tests.support.servers import ApiProcess, environment, wait_until
from topicwire.archive.dumps import dump_lines
from topicwire.service.process.stores import open_database
from topicwire.store.redis.layout import PAIRING, STREAM_NAMES, keys_of


def migrate(url, folder, killed_at=0, **database):
    """Gives whether it was killed."""
    settings = environment({"redis_url": url, "data_dir": folder} | database)
    with Fork("tests.migrations.killed", killed_at, env=settings) as process:
        assert process.wait(180) in (0, -signal.SIGKILL)
    return bool(process.returncode)


def stored(redis, folder):
    """All but the marks that are random, or go by the time."""
    with closing(open_database(None, folder)) as database, database.reading() as connection:
        _, *rows = map(json.loads, dump_lines(connection))
        tables = connection.exec_driver_sql("SELECT name FROM sqlite_master ORDER BY name").all()
    rows = sorted(json.dumps([table, row | {"history": None}]) for table, row in rows)
    return [part for part in contents(redis, NAME) if part[0] not in (PAIRING, STREAM_NAMES)], rows, tables


def test_it_comes_out_the_same_wherever_it_is_killed(tmp_path):
    case, outcomes = read_case("sqlite"), []
    for step in count(1):
        with in_place(case, folder := tmp_path / str(step)) as url, Redis.from_url(url) as redis:
            if was_killed := migrate(url, folder, step):
                redis.delete(keys_of(NAME).lock)  # Rather than wait until it expires.
                migrate(url, folder)
            outcomes.append(stored(redis, folder))
        if not was_killed:
            break
    assert step > 15
    assert [number for number, outcome in enumerate(outcomes, 1) if outcome != outcomes[-1]] == []


def test_the_next_start_goes_on_from_there_and_shows_it(case, database, tmp_path):
    def copied():
        with closing(open_database(database.get("database_url"), tmp_path)) as own, own.reading() as connection:
            return connection.exec_driver_sql("SELECT count(*) FROM topicwire_documents").scalar()

    with in_place(case, tmp_path, **database) as url, Redis.from_url(url) as redis, TemporaryFile("w+") as log:
        for step in count(1):
            redis.delete(keys_of(NAME).lock)
            assert migrate(url, tmp_path, step, **database)
            if copied():
                break
        assert copied() == 200
        settings = environment({"redis_url": url, "data_dir": tmp_path} | database)
        with Fork("topicwire", "worker", env=settings, stderr=log.fileno()):  # It waits for the dead process's lock.
            wait_until(lambda: not redis.hexists(keys_of(NAME).meta, "migrating"))
        log.seek(0)
        assert f"Migrating stream {NAME}: 200 of {len(case['export'])} documents" in log.read()
        with ApiProcess(url, data_dir=tmp_path, **database) as server:
            assert_whole(server.client, case)
