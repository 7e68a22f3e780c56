"""What can go wrong. Each fault mends what it broke, and says what it hit."""

import os
import signal
import time

_PAST_THE_LOCK_SECONDS = 5.5


def kill_api(rig, chance):
    return _kill(_one_of(rig.apis, chance), chance)


def kill_worker(rig, chance):
    return _kill(_one_of(rig.workers, chance), chance)


def _kill(process, chance):
    moment = chance.choice(["at any moment", "as a commit leaves", "before a commit's reply"])
    with process.link.trapping() as catch:
        commit = moment != "at any moment" and catch(3)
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


def _one_of(processes, chance):
    """One that has started, if any has."""
    process = max(chance.sample(processes, len(processes)), key=lambda process: process.is_ready())
    process.wait()
    return process


FAULTS = [kill_api, kill_worker, kill_redis, pause, drop_replies, fill_redis, cut_tail, fail_over]
