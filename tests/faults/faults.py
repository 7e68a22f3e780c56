"""What can go wrong. Each fault mends what it broke, and says what it hit."""

import os
import re
import signal
import time

_PAST_THE_LOCK_SECONDS = 5.5
_CUT = re.compile(rb"topicwire:\{([^}]+)\}:(?:answers|events|jobs)\r\n\$\d+\r\n([^\r]+)\r\n")
_TRANSACTION = b"*1\r\n$5\r\nMULTI\r\n"


def kill_api(rig, chance, _):
    return _kill(_one_of(rig.apis, chance), chance)


def kill_worker(rig, chance, _):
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


def kill_redis(rig, chance, _):
    rig.redis.kill()
    time.sleep(chance.random())
    rig.redis.start()
    rig.redis.wait()


def pause(rig, chance, _):
    """Its commit reaches Redis only after its lock, and a worker's lease, have gone to others."""
    process = _one_of(rig.processes, chance)
    with process.link.trapping() as catch:
        commit = catch(3)
        process.child.send_signal(signal.SIGSTOP)
        time.sleep(_PAST_THE_LOCK_SECONDS)
    process.child.send_signal(signal.SIGCONT)
    return "with a commit under way" if commit else "at any moment"


def drop_replies(rig, chance, _):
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


def fill_redis(rig, chance, _):
    share, redis = chance.choice([0.9, 1.0, 1.5]), rig.redis.client
    redis.config_set("maxmemory", int(redis.info("memory")["used_memory"] / share))
    time.sleep(chance.uniform(0.5, 2))
    redis.config_set("maxmemory", 0)
    return f"to {share:.0%}"


def cut_tail(rig, chance, ledgers):
    """At any byte, as a power cut would without `appendfsync always`. A torn transaction is dropped whole."""
    rig.redis.kill()
    file = rig.redis.append_only_file()
    data = file.read_bytes()
    end = max(len(data) - chance.randint(1, 200_000), len(data) // 2)
    os.truncate(file, end)
    if leaves_zeros := chance.random() < 0.5:
        os.truncate(file, len(data))
    for stream, name in _CUT.findall(data, max(data.rfind(_TRANSACTION, 0, end), 0)):
        ledgers[stream.decode()].cut.add(name.decode())
    rig.redis.start()
    rig.redis.wait()
    return "leaving zeros" if leaves_zeros else None


def _one_of(processes, chance):
    """One that has started, if any has."""
    process = max(chance.sample(processes, len(processes)), key=lambda process: process.is_ready())
    process.wait()
    return process


FAULTS = [kill_api, kill_worker, kill_redis, pause, drop_replies, fill_redis, cut_tail]
