"""A stream at a steady rate for thirty windows, with --memory-days: memory, and the time from a start to an answer."""

import time
from itertools import islice
from tempfile import TemporaryDirectory

import remix
from history_size import KEYS, wait_until_settled
from redis import Redis
from reporting import data_folder, print_header, print_row, resident_bytes
from serving import redis_server, service

PER_DAY = 500
WINDOW = 7 * PER_DAY
CHECKPOINTS = (1, 5, 15, 30)
FIRST_WITH_FINISHED_TOPICS = 15
# What a moved document may leave in Redis for good.
LASTING_BYTES = 300


def bounded_bytes(redis: Redis) -> float:
    """Events are kept for thirty days by the wall clock, so a replay never drops any. They are left out."""
    events = sum(redis.memory_usage(key, samples=0) or 0 for key in (KEYS.events, KEYS.captions))
    return redis.info("memory")["used_memory"] - events - LASTING_BYTES * redis.hlen(KEYS.shelved)


def main() -> None:
    base = remix.mixed(data_folder(__doc__), 2 * WINDOW)
    records, posted = remix.end_to_end(base, CHECKPOINTS[-1] // 2, PER_DAY), 0
    print_header("Windows", "Documents", "Process memory", "Redis", "Restart")
    with TemporaryDirectory() as folder, redis_server() as url, Redis.from_url(url) as redis:
        options = ["--database-url", f"sqlite:///{folder}/archive.sqlite", "--memory-days", "7"]
        with service(url, *options) as server:
            for windows in CHECKPOINTS:
                server.post_batches("news", list(islice(records, windows * WINDOW - posted)))
                server.search("news", "oil")
                if windows >= FIRST_WITH_FINISHED_TOPICS:
                    wait_until_settled(redis)
                posted, sizes = windows * WINDOW, (resident_bytes(server.process.pid), bounded_bytes(redis))
                began = time.perf_counter()
                with service(url, *options, "--no-worker") as newcomer:
                    newcomer.client.post("/v1/streams/news/match", json=base[0]).raise_for_status()
                    restart = f"{time.perf_counter() - began:.1f} s"
                print_row(str(windows), f"{posted:,}", *(f"{size / 1e6:.0f} MB" for size in sizes), restart)


if __name__ == "__main__":
    main()
