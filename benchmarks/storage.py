"""What documents cost Redis, and how fast they are written and read, against release 0.2.0. It needs git's history."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import datetime, timedelta
from itertools import islice
from statistics import median

import remix
from load import post_singly
from redis import Redis
from remix import Record
from reporting import data_folder, print_header, print_row
from serving import TURN, WARM_UP, Server, earlier_release, redis_server, service

BATCHED, SINGLY, ALONE = 4000, 1500, 300
# All of them fall in one window.
PER_DAY = 1000
# Longer than the engine remembers a topic.
LATER_DAYS = 200
READ_ROUNDS = 30
PREFIX = "topicwire:{news}:"


@contextmanager
def both_releases() -> Iterator[list[Server]]:
    with earlier_release() as code, ExitStack() as stack:
        urls = [stack.enter_context(redis_server()) for _ in range(2)]
        yield [stack.enter_context(one) for one in (service(urls[0], code=code), service(urls[1]))]


def in_turns(
    sides: Sequence[Server], post: Callable[[Server, Sequence[Record]], object], records: list[Record]
) -> list[float]:
    """Documents a second, by the clock. Each side's search has caught up before the other's turn, and is not timed."""
    seconds = [0.0] * len(sides)
    for start in range(0, len(records), 2 * TURN):
        for number, server in enumerate(sides):
            began = time.perf_counter()
            post(server, records[start : start + 2 * TURN])
            seconds[number] += time.perf_counter() - began
            server.search("news", "nothing")
    return [len(records) / total for total in seconds]


def post_one_by_one(server: Server, records: Sequence[Record]) -> None:
    for record in records:
        server.client.post("/v1/streams/news/documents", json=record).raise_for_status()


def compare_writes(name: str, sides: Sequence[Server], records: list[Record]) -> None:
    ways = {
        "Batches": (BATCHED, lambda server, part: server.post_batches("news", part)),
        "Single posts, 32 connections": (SINGLY, lambda server, part: post_singly(server.port, "news", part)),
        "Single posts, one connection": (ALONE, post_one_by_one),
    }
    rest = iter(records)
    in_turns(sides, ways["Batches"][1], list(islice(rest, WARM_UP)))
    print_header(f"{name}, documents a second", "0.2.0", "Now", "Ratio")
    for way, (count, post) in ways.items():
        old, new = in_turns(sides, post, list(islice(rest, count)))
        print_row(way, f"{old:,.0f}", f"{new:,.0f}", f"**{new / old:.2f}**")


def reads_of(server: Server, records: list[Record]) -> dict[str, Callable[[], object]]:
    def get(path: str, **parameters: object) -> Callable[[], object]:
        return lambda: server.client.get(f"/v1/streams/news{path}", params=parameters).raise_for_status()

    largest = server.client.get("/v1/streams/news/topics", params={"sort": "size"}).json()["items"][0]["id"]
    return {
        "The stream": get(""),
        "A document": get(f"/documents/{records[WARM_UP]['id']}"),
        "A topic": get(f"/topics/{largest}"),
        "20 of its documents": get(f"/topics/{largest}/documents", limit=20),
        "50 topics": get("/topics", limit=50),
        "100 events": get("/events", limit=100),
        "A search": get("/search", q="oil"),
        "A briefing": get("/briefing", since=records[WARM_UP]["published_at"], until=records[BATCHED]["published_at"]),
        "The Atom feed": get("/topics.atom"),
        "The export": get("/export"),
    }


def compare_reads(name: str, sides: Sequence[Server], records: list[Record]) -> None:
    old_reads, new_reads = (reads_of(server, records) for server in sides)
    print_header(f"{name}, median ms", "0.2.0", "Now", "Ratio")
    for read in old_reads:
        rounds = 3 if read == "The export" else READ_ROUNDS
        times = [[milliseconds(reads[read]) for reads in (old_reads, new_reads)] for _ in range(rounds)]
        old, new = map(median, zip(*times, strict=True))
        print_row(read, f"{old:,.1f}", f"{new:,.1f}", f"**{new / old:.2f}**")


def milliseconds(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return 1000 * (time.perf_counter() - began)


def bytes_by_key(server: Server) -> dict[str, int]:
    """What the allocator gets back when a copy of each key is deleted."""
    sizes = defaultdict(int)
    with Redis.from_url(str(server.redis_url), decode_responses=True) as redis:
        for key in redis.keys(f"{PREFIX}*"):
            copy = redis.pipeline().copy(key, "copy").info("memory").delete("copy").info("memory").execute()
            sizes[key.removeprefix(PREFIX)] = copy[1]["used_memory_dataset"] - copy[3]["used_memory_dataset"]
    return sizes


def leave_the_window(server: Server, last: Record) -> None:
    """An erasure at the end makes the service replace its snapshots, as more news would in time."""
    dates = (datetime.fromisoformat(last["published_at"]) + timedelta(days) for days in range(1, LATER_DAYS))
    server.post_batches("news", [{"id": f"t{date:%j}", "title": "Mild", "published_at": f"{date}"} for date in dates])
    server.client.post("/v1/streams/news/documents", json={"id": "erased", "title": "?"}).raise_for_status()
    server.client.delete("/v1/streams/news/documents/erased").raise_for_status()
    with Redis.from_url(str(server.redis_url)) as redis:
        while redis.hexists(f"{PREFIX}meta", "purge_by"):
            time.sleep(0.5)
    server.search("news", "nothing")


def compare_memory(name: str, sides: Sequence[Server], records: list[Record]) -> None:
    def print_sizes(when: str) -> None:
        sizes = list(map(bytes_by_key, sides))
        parts = {when: [sum(one.values()) for one in sizes]}
        parts["Of that, events, which stay for 30 days"] = [one["events"] + one["captions"] for one in sizes]
        if when == "Past it":
            bounded = ("events", "captions", "snapshot", "older_snapshot", "journal", "changes", "jobs", "job_ends")
            parts["Of that, what stays for good"] = [sum(one[key] for key in one.keys() - bounded) for one in sizes]
        for part, (old, new) in parts.items():
            print_row(part, *(f"{size / len(records):,.0f}" for size in (old, new)), f"**{new / old:.2f}**")

    print_header(f"{name}, Redis's bytes a document", "0.2.0", "Now", "Ratio")
    print_sizes("In the window")
    for server in sides:
        leave_the_window(server, records[-1])
    print_sizes("Past it")


def main() -> None:
    data = data_folder(__doc__)
    for name in ("longform", "reuters-1987"):
        base = remix.corpus(data, name)[: WARM_UP + BATCHED + SINGLY + ALONE]
        records = list(remix.end_to_end(base, 1, PER_DAY))
        with both_releases() as sides:
            for compare in (compare_writes, compare_reads, compare_memory):
                compare(name, sides, records)


if __name__ == "__main__":
    main()
