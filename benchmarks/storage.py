"""What documents cost Redis, against release 0.2.0. It needs git's history."""

import time
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta

import remix
from redis import Redis
from remix import Record
from reporting import data_folder, print_header, print_row
from serving import Server, both_releases

DOCUMENTS = 6300
# All of them fall in one window.
PER_DAY = 1000
# Longer than the engine remembers a topic.
LATER_DAYS = 200
PREFIX = "topicwire:{news}:"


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
        base = remix.corpus(data, name)[:DOCUMENTS]
        records = list(remix.end_to_end(base, 1, PER_DAY))
        with both_releases() as sides:
            for server in sides:
                server.post_batches("news", records)
                server.search("news", "nothing")
            compare_memory(name, sides, records)


if __name__ == "__main__":
    main()
