"""What can go wrong. Each fault mends what it broke, and says what it hit."""

import fcntl
import os
import signal
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from tests.faults.ledger import STREAMS
from tests.faults.link import ANY_COMMIT, FOLLOWING, REBUILDING
from tests.faults.losses import sequences_in
from tests.faults.rig import PATIENCE_SECONDS
from tests.support.servers import wait_until
from topicwire.store.redis.layout import keys_of

_PAST_THE_LOCK_SECONDS = 5.5


def kill_api(rig, chance):
    return _kill(_one_of(rig.apis, chance), chance)


def kill_worker(rig, chance):
    return _kill(_one_of(rig.workers, chance), chance)


def kill_follower(rig, chance):
    """As it takes commits from the outbox, or trims those that it has stored."""
    _kill_at(_one_of(rig.apis, chance), chance.choice(["as a commit leaves", "before a commit's reply"]), FOLLOWING, 30)


def kill_rebuild(rig, chance):
    """The service must finish what an operator began."""
    with rig.operators_link.trapping(chance.choice(REBUILDING)) as catch, rig.rebuilding(chance.choice(STREAMS)):
        assert catch(PATIENCE_SECONDS)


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
    rig.losses.note_cut(data, end)
    rig.redis.start()
    rig.redis.wait()
    return "leaving zeros" if leaves_zeros else None


def fail_over(rig, chance):
    """The primary loses its replica, takes writes for a moment more, and dies. It comes back as the replica."""
    old, new = rig.redis, rig.replica
    new.wait_for_all_of(old)
    file = old.keep_to_one_file()
    old.hold_writes()  # Only to learn exactly what the replica has.
    new.wait_for_all_of(old)
    replicated = file.stat().st_size
    old.client.execute_command("ACL", "DELUSER", "replica")
    old.client.client_unpause()
    time.sleep(chance.uniform(0, 0.5))
    old.kill()
    rig.losses.note_cut(file.read_bytes(), replicated)
    rig.sentinel.promote(new)
    rig.redis, rig.replica = new, old
    new.wait()
    old.start(primary=new)
    old.wait()


def lock_database(rig, chance):
    """For longer than any write waits for it."""
    with closing(sqlite3.connect(rig.database, timeout=120, isolation_level=None)) as database:
        database.execute("BEGIN IMMEDIATE")
        time.sleep(_PAST_THE_LOCK_SECONDS)


def restore_redis(rig, chance):
    """To a copy of its file that is some seconds old, while the database has gone on."""
    rig.replica.wait_for_all_of(rig.redis)
    file = rig.redis.keep_to_one_file()
    saved = file.stat().st_size
    time.sleep(chance.uniform(1, 3))
    rig.redis.kill()
    rig.losses.note_cut(file.read_bytes(), saved)
    os.truncate(file, saved)
    rig.redis.start()
    rig.redis.wait()


def lose_redis(rig, chance):
    """Both servers, with their files. Processes that run on put it right; new ones need an operator."""
    rig.wait()
    rig.redis.hold_writes()
    rig.losses.note_loss_of_all(rig.redis.client)
    stopped = rig.processes if chance.random() < 0.5 else []
    for process in stopped:
        process.kill()
    for server in (rig.redis, rig.replica):
        server.destroy()
    rig.redis.start()
    rig.redis.wait()
    rig.replica.start(primary=rig.redis)
    if stopped:
        assert rig.rebuild() == []
    for process in stopped:
        process.start()
    return "with every process" if stopped else None


def restore_database(rig, chance):
    """To a copy that is some seconds old, while Redis has gone on. An operator accepts the loss that is named."""
    saved = rig.database.with_name("saved.sqlite")
    _copy_database(rig.database, saved)
    restored, redis = sequences_in(saved), rig.redis.client
    time.sleep(chance.uniform(0, 2))
    for stream in STREAMS:
        wait_until(lambda name=stream: int(redis.hget(keys_of(name).meta, "outbox_trimmed")) > restored[name])
    with Path(f"{rig.database}-lock").open("ab") as lock:  # The service's writers take it too.
        fcntl.flock(lock, fcntl.LOCK_EX)
        rig.losses.read_bookmarks()
        _copy_database(saved, rig.database)
    time.sleep(chance.uniform(0, 1))
    rig.losses.note_named(rig.rebuild("--accept-loss"))


def _copy_database(source, target):
    with closing(sqlite3.connect(source, timeout=120)) as one, closing(sqlite3.connect(target, timeout=120)) as other:
        one.backup(other)


def _one_of(processes, chance):
    """One that has started, if any has."""
    process = max(chance.sample(processes, len(processes)), key=lambda process: process.is_ready())
    process.wait()
    return process


FAULTS = [kill_api, kill_worker, kill_redis, pause, drop_replies, fill_redis, cut_tail, fail_over]
FAULTS += [kill_follower, kill_rebuild, lock_database, restore_redis, lose_redis, restore_database]
