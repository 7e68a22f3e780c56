"""What can go wrong. Each fault mends what it broke, and says what it hit."""

import os
import signal
import sqlite3
import time
from contextlib import closing

from tests.faults.link import ANY_COMMIT, SHELVING
from tests.support.servers import wait_until
from topicwire.archive.copies import load_shelf, shelf_lines
from topicwire.archive.shelves import Shelves
from topicwire.service.shelf import open_database

_PAST_THE_LOCK_SECONDS = 5.5


def kill_api(rig, chance):
    return _kill(_one_of(rig.apis, chance), chance)


def kill_worker(rig, chance):
    return _kill(_one_of(rig.workers, chance), chance)


def kill_mover(rig, chance):
    """Records are in the archive, and the commit that takes them out of Redis is under way."""
    moment = chance.choice(["as a commit leaves", "before a commit's reply"])
    return _kill_at(_one_of(rig.apis, chance), moment, SHELVING, 30)


def _kill(process, chance):
    moment = chance.choice(["at any moment", "as a commit leaves", "before a commit's reply"])
    return _kill_at(process, moment, ANY_COMMIT, 3)


def _kill_at(process, moment, bait, seconds):
    with process.link.trapping(bait) as catch:
        commit = moment != "at any moment" and catch(seconds)
        if commit and moment == "before a commit's reply":
            commit.send_and_drop_reply()
        process.kill()
    process.start()
    return moment if commit else "at any moment"


def kill_redis(rig, chance):
    rig.redis.kill()
    time.sleep(chance.random())
    rig.redis.start()
    rig.redis.wait()


def pause(rig, chance):
    """Its commit reaches Redis only after its lock, and a worker's lease, have gone to others."""
    process = _one_of(rig.processes, chance)
    with process.link.trapping() as catch:
        commit = catch(3)
        process.child.send_signal(signal.SIGSTOP)
        time.sleep(_PAST_THE_LOCK_SECONDS)
    process.child.send_signal(signal.SIGCONT)
    return "with a commit under way" if commit else "at any moment"


def drop_replies(rig, chance):
    """Three in a row is one more than a process resends."""
    wanted, dropped = chance.choice([1, 2, 3]), 0
    process = _one_of(rig.apis * 2 + rig.workers, chance)
    while not dropped:
        with process.link.trapping() as catch:
            while dropped < wanted and (commit := catch(3)):
                commit.send_and_drop_reply()
                dropped += 1
        process = _one_of(rig.apis, chance)  # A worker may have nothing to commit.
    return f"{dropped} in a row"


def fill_redis(rig, chance):
    share, redis = chance.choice([0.9, 1.0, 1.5]), rig.redis.client
    memory = redis.info("memory")
    redis.config_set("maxmemory", int((memory["used_memory"] - memory["mem_not_counted_for_evict"]) / share))
    time.sleep(chance.uniform(0.5, 2))
    redis.config_set("maxmemory", 0)
    return f"to {share:.0%}"


def cut_tail(rig, chance):
    """At any byte, as a power cut would without `appendfsync always`. A torn transaction is dropped whole."""
    rig.redis.kill()
    file = rig.redis.append_only_file()
    data = file.read_bytes()
    end = max(len(data) - chance.randint(1, 200_000), len(data) // 2)
    os.truncate(file, end)
    if leaves_zeros := chance.random() < 0.5:
        os.truncate(file, len(data))
    rig.note_cut(data, end)
    rig.redis.start()
    rig.redis.wait()
    return "leaving zeros" if leaves_zeros else None


def fail_over(rig, chance):
    """The primary loses its replica, takes writes for a moment more, and dies. It comes back as the replica."""
    old, new = rig.redis, rig.replica
    new.wait_for_all_of(old)
    old.client.config_set("auto-aof-rewrite-percentage", 0)  # Its last writes must stay in one file.
    file = old.append_only_file()
    replicated = file.stat().st_size
    new.wait_for_all_of(old)
    old.client.execute_command("ACL", "DELUSER", "replica")
    time.sleep(chance.uniform(0, 0.5))
    old.kill()
    rig.note_cut(file.read_bytes(), replicated)
    rig.sentinel.promote(new)
    rig.redis, rig.replica = new, old
    new.wait()
    old.start(primary=new)
    old.wait()


def lock_archive(rig, chance):
    """For longer than any write waits for it."""
    with closing(sqlite3.connect(rig.archive, timeout=120, isolation_level=None)) as database:
        database.execute("BEGIN IMMEDIATE")
        time.sleep(_PAST_THE_LOCK_SECONDS)


def restore_redis(rig, chance):
    """To a copy of its file that is some seconds old, while the archive has gone on."""
    rig.replica.wait_for_all_of(rig.redis)
    rig.redis.client.config_set("auto-aof-rewrite-percentage", 0)
    wait_until(lambda: not rig.redis.client.info("persistence")["aof_rewrite_in_progress"])
    file = rig.redis.append_only_file()
    saved = file.stat().st_size
    time.sleep(chance.uniform(2, 5))
    rig.redis.kill()
    rig.note_cut(file.read_bytes(), saved)
    os.truncate(file, saved)
    rig.redis.start()
    rig.redis.wait()


def restore_archive(rig, chance):
    """To an older index, erasures and generations, while Redis has gone on.

    A real backup has each record, since it is copied `memory_days` before it leaves Redis. These replays go through
    days in seconds, so the records that came later are added to it.
    """
    saved = rig.archive.with_name("saved.sqlite")
    _copy_database(rig.archive, saved)
    time.sleep(chance.uniform(2, 5))
    for api in rig.apis:
        api.kill()
    later, older = (Shelves(open_database(f"sqlite:///{file}", file.parent)) for file in (rig.archive, saved))
    with closing(later), closing(older):
        for shelf in later.all():
            if shelf.deleted_at is None:
                load_shelf(older, shelf_lines(later, shelf._replace(generation=0)))
    _copy_database(saved, rig.archive)
    for api in rig.apis:
        api.start()


def _copy_database(source, target):
    with closing(sqlite3.connect(source, timeout=120)) as one, closing(sqlite3.connect(target, timeout=120)) as other:
        one.backup(other)


def _one_of(processes, chance):
    """One that has started, if any has."""
    process = max(chance.sample(processes, len(processes)), key=lambda process: process.is_ready())
    process.wait()
    return process


FAULTS = [kill_api, kill_worker, kill_redis, pause, drop_replies, fill_redis, cut_tail, fail_over]
FAULTS += [kill_mover, lock_archive, restore_redis, restore_archive]
