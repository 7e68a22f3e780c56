"""A million documents in one window of the service: a night among posts, Redis's longest call, and a restart."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from statistics import median
from typing import NamedTuple

import remix
from load import Posts, post_singly
from redis import Redis
from reporting import data_folder, print_header, print_row, resident_bytes
from serving import Server, redis_server, service

from topicwire.store.redis.layout import keys_of

BASE_DOCUMENTS, EDITIONS, DAYS = 20_000, 50, 7
# As a feed's summary. With whole texts, the service and its Redis would not fit in 24 GB.
CHARACTERS = 200
SINGLE_POSTS, POSTS_AFTER_MIDNIGHT = 10_000, 100_000
SLOW_MICROSECONDS = 1000


def post_during_the_night(server: Server, records: list[remix.Record]) -> tuple[Posts, int]:
    """The first records cross midnight. Also returns the most memory that the process had."""

    def watch() -> int:
        most, url = 0, f"/v1/streams/news/jobs/night-{records[0]['published_at'][:10]}"
        while (status := server.client.get(url).json().get("status")) not in ("succeeded", "failed"):
            most = max(most, resident_bytes(server.process.pid))
            time.sleep(0.2)
        if status == "failed":
            raise RuntimeError("the night failed")
        return most

    with ThreadPoolExecutor() as pool:
        watching = pool.submit(watch)
        return post_singly(server.port, "news", records, lambda: not watching.done()), watching.result()


class Call(NamedTuple):
    milliseconds: float
    command: str


def slow_calls(redis: Redis) -> list[Call]:
    """Those since the last time that this was asked."""
    calls = [Call(call["duration"] / 1000, repr(call["command"][:120])) for call in redis.slowlog_get(-1)]
    redis.slowlog_reset()
    return calls


def main() -> None:
    wires = remix.corpus(data_folder(__doc__), "reuters-1987")
    base = [record | {"text": record["text"][:CHARACTERS]} for record in wires]
    week = BASE_DOCUMENTS * EDITIONS
    base += base[: POSTS_AFTER_MIDNIGHT // EDITIONS]
    records = remix.side_by_side(base, EDITIONS, week / DAYS)
    with redis_server() as url, Redis.from_url(url) as redis, service(url) as server:
        redis.config_set("slowlog-log-slower-than", SLOW_MICROSECONDS, "slowlog-max-len", 10_000)
        longest, began = Call(0, ""), time.perf_counter()
        for _ in range(week // SINGLE_POSTS - 1):
            server.post_batches("news", list(islice(records, SINGLE_POSTS)))
            longest = max([longest, *slow_calls(redis)])
        rate = (week - SINGLE_POSTS) / (time.perf_counter() - began)
        by_day = post_singly(server.port, "news", list(islice(records, SINGLE_POSTS)))
        calls, memory = slow_calls(redis), resident_bytes(server.process.pid)
        print_header("A million documents", "Figure", "Against", "Ratio")
        print_row("Batches, with their nights", f"{rate:,.0f} a second", "", "")
        print_row("Redis", f"{redis.info('memory')['used_memory'] / 1e9:.1f} GB", "", "")
        by_night, most = post_during_the_night(server, list(islice(records, POSTS_AFTER_MIDNIGHT)))
        night, day = by_night.milliseconds(99), by_day.milliseconds(99)
        print_row("Single posts in a night, p99", f"{night:,.0f} ms", f"{day:,.0f} ms before", f"**{night / day:.1f}**")
        print_row("The slowest post", f"{max(by_night.latencies + by_day.latencies):.1f} s", "", "")
        gigabytes = f"{most / 1e9:.1f} GB", f"{memory / 1e9:.1f} GB before"
        print_row("Process memory in that night", *gigabytes, f"**{most / memory:.2f}**")
        # The slow calls of single posts are their commits.
        commit = median(call.milliseconds for call in calls)
        most_time, command = max(longest, *calls, *slow_calls(redis))
        times = f"{most_time:,.0f} ms", f"{commit:.1f} ms a commit"
        print_row("Redis's longest call", *times, f"**{most_time / commit:.0f}**")
        print(f"That call was {command}", file=sys.stderr)
        print_row("Its last fork", f"{redis.info('stats')['latest_fork_usec'] / 1000:,.0f} ms", "", "")
        print_row("The snapshot", f"{redis.memory_usage(keys_of('news').snapshot, samples=0) / 1e9:.1f} GB", "", "")
        server.process.kill()
        began = time.perf_counter()
        with service(url, "--no-worker") as newcomer:
            newcomer.client.post("/v1/streams/news/match", json=base[0]).raise_for_status()
            print_row("From `kill -9` to the next answer", f"{time.perf_counter() - began:.0f} s", "", "")


if __name__ == "__main__":
    main()
