"""What a document costs Redis before and after --memory-days has moved it, and how fast it is then read."""

import json
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from redis import Redis
from remix import Record, corpus
from reporting import data_folder, print_header, print_row
from serving import Server, redis_server, service
from watch_speed import add_watches, drawn_watches

from topicwire.store.redis.layout import keys_of

KEYS = keys_of("news")
LASTING = "**What stays**: stubs, arrivals and merges"
PARTS = {
    LASTING: [KEYS.shelved, KEYS.shelved_topics, KEYS.arrivals, KEYS.trails, KEYS.survivors, KEYS.absorbed],
    "Documents in Redis": [KEYS.documents, KEYS.texts, KEYS.answers],
    "Events, for 30 days": [KEYS.events],
    "Watches, and the last 200 alerts of each": [KEYS.watches, KEYS.watch_ids, KEYS.alerts],
    "The detector and logs, which are bounded": [KEYS.snapshot, KEYS.older_snapshot, KEYS.journal, KEYS.changes],
}
REST = "Topics in Redis, with their lists"
SETTLED_SECONDS = 15
DOCUMENTS, WATCHES = 5000, 1000


def bytes_by_part(redis: Redis) -> dict[str, int]:
    """What the allocator gets back when a copy of each part is deleted."""

    def freed(key: str) -> int:
        copy = redis.pipeline().copy(key, "copy").info("memory").delete("copy").info("memory").execute()
        return copy[1]["used_memory_dataset"] - copy[3]["used_memory_dataset"] if copy[0] else 0

    rest = set(KEYS).difference(*PARTS.values())
    return {name: sum(map(freed, keys)) for name, keys in (PARTS | {REST: rest}).items()}


def export(server: Server) -> tuple[bytes, float]:
    before = server.cpu_seconds()
    lines = server.client.get("/v1/streams/news/export").raise_for_status().content
    return lines, server.cpu_seconds() - before


def wait_until_settled(redis: Redis) -> None:
    last = None
    while (counts := (redis.hlen(KEYS.shelved), redis.hlen(KEYS.shelved_topics))) != last or not all(counts):
        last = counts
        time.sleep(SETTLED_SECONDS)


def measure(name: str, records: list[Record], folder: Path) -> None:
    archive = ["--database-url", f"sqlite:///{folder}/archive.sqlite"]
    with redis_server() as url, Redis.from_url(url) as redis:
        with service(url, *archive) as server:
            add_watches(server, drawn_watches(records, WATCHES))
            server.post_batches("news", records)
            server.search("news", "oil")
            before, (lines, seconds) = bytes_by_part(redis), export(server)
        with service(url, *archive, "--memory-days", "7") as server:
            wait_until_settled(redis)
            after, (later_lines, later_seconds) = bytes_by_part(redis), export(server)
            topics = server.client.get("/v1/streams/news").json()["topic_count"]
        if list(map(json.loads, later_lines.splitlines())) != list(map(json.loads, lines.splitlines())):
            raise RuntimeError("the export has changed")
        print_header(f"{name}, bytes a document", "Before", "After")
        for part in before:
            print_row(part, *(f"{sizes[part] / len(records):,.0f}" for sizes in (before, after)))
        print(
            f"\n{redis.hlen(KEYS.shelved):,} of {len(records):,} documents have moved, "
            f"and {redis.hlen(KEYS.shelved_topics):,} of {topics:,} topics. "
            f"The export takes {later_seconds / seconds:.1f} times the CPU time."
        )


def main() -> None:
    data = data_folder(__doc__)
    with TemporaryDirectory() as folder:
        measure("longform", corpus(data, "longform")[:DOCUMENTS], Path(folder))


if __name__ == "__main__":
    main()
