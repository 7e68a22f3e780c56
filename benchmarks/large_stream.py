"""A large window in the service: its memory, posts during a snapshot and during a night, and a restart."""

import argparse
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import remix
from load import Posts, post_singly
from redis import Redis
from reporting import print_header, print_row, resident_bytes
from serving import Server, earlier_release, redis_server, service

from topicwire.store.redis.layout import keys_of, stream_key

BASE_DOCUMENTS, DAYS = 20_000, 7
# As a feed's summary. With whole texts, release 0.2.0 and its Redis would not fit in 24 GB.
CHARACTERS = 200
BATCHED_AT_ONCE = 10_000
# The window's last documents are posted singly: this many at rest, and up to this many during a snapshot.
POSTS_AT_REST, POSTS_IN_A_SNAPSHOT = 5_000, 30_000
POLL_SECONDS = 0.05
KEYS = keys_of("news")
# In one step, or it could come just after the snapshot, and cause another.
MAKE_DUE = """
local sequence, writer = unpack(redis.call('HMGET', KEYS[2], 'sequence', 'writer'))
if not writer and tonumber(sequence or 0) < tonumber(ARGV[1]) then
  redis.call('HSET', KEYS[1], 'backlog_bytes', '1000000000000')
end
"""


def post_while(server: Server, records: list[remix.Record], watch: Callable[[], float]) -> Posts:
    """`watch` returns once its event is over, with the time when that began. Earlier posts are left out."""
    with ThreadPoolExecutor() as pool:
        watching = pool.submit(watch)
        posts = post_singly(server.port, "news", records, lambda: not watching.done())
        began = watching.result()
    latencies = [latency for latency, end in zip(posts.latencies, posts.ends, strict=True) if end >= began]
    return Posts(latencies, posts.ends[-1] - began, posts.ends[-len(latencies) :])


def is_writing(redis: Redis) -> bool:
    return bool(redis.hexists(KEYS.snapshot, "writer") or redis.keys(stream_key("news", "draft:*")))


def have_a_snapshot(redis: Redis) -> float:
    """Make one due, and wait for it. Returns the last time at which it had not begun to reach Redis."""
    while is_writing(redis):
        time.sleep(POLL_SECONDS)
    ((last_entry, _),), began = redis.xrevrange(KEYS.journal, count=1), time.perf_counter()
    head = int(last_entry.removesuffix(b"-0"))
    while int(redis.hget(KEYS.snapshot, "sequence") or 0) < head:
        if not is_writing(redis):
            began = time.perf_counter()
            redis.eval(MAKE_DUE, 2, KEYS.meta, KEYS.snapshot, head)
        time.sleep(POLL_SECONDS)
    # The posts that waited for the state to be copied are answered just before the first write.
    return began - POLL_SECONDS


def wait_for_night(server: Server, first: remix.Record, memory: list[int]) -> float:
    began, url = time.perf_counter(), f"/v1/streams/news/jobs/night-{first['published_at'][:10]}"
    while (status := server.client.get(url).json().get("status")) not in ("succeeded", "failed"):
        memory.append(resident_bytes(server.process.pid))
        time.sleep(4 * POLL_SECONDS)
    if status == "failed":
        raise RuntimeError("the night failed")
    return began


def measure(records: Iterator[remix.Record], documents: int, code: Path | None) -> dict[str, str]:
    in_a_snapshot = min(POSTS_IN_A_SNAPSHOT, documents // 3)
    batched = documents - POSTS_AT_REST - in_a_snapshot
    with TemporaryDirectory() as folder, redis_server() as url, Redis.from_url(url) as redis:
        with service(url, "--data-dir", folder, code=code) as server:
            began = time.perf_counter()
            for start in range(0, batched, BATCHED_AT_ONCE):
                server.post_batches("news", list(islice(records, min(BATCHED_AT_ONCE, batched - start))))
            rate = batched / (time.perf_counter() - began)
            server.search("news", "nothing")  # The service is not at rest until its index has caught up.
            have_a_snapshot(redis)  # So that none is due among the posts at rest.
            at_rest = post_singly(server.port, "news", list(islice(records, POSTS_AT_REST)))
            memory, by_night = resident_bytes(server.process.pid), list[int]()
            saving = post_while(server, list(islice(records, in_a_snapshot)), lambda: have_a_snapshot(redis))
            later = list(islice(records, documents // 8))  # The first of them crosses midnight.
            night = post_while(server, later, lambda: wait_for_night(server, later[0], by_night))
            server.process.kill()
        began = time.perf_counter()
        with service(url, "--data-dir", folder, "--no-worker", code=code) as newcomer:
            newcomer.client.post("/v1/streams/news/match", json={"title": later[0]["title"]}).raise_for_status()
            restart, journal = time.perf_counter() - began, int(redis.hget(KEYS.meta, "backlog_bytes"))
        stored = redis.info("memory")["used_memory"], redis.memory_usage(KEYS.snapshot, samples=0)

    def against_rest(posts: Posts) -> str:
        if not posts.latencies:
            return "not measured: the posts ran out before it began"
        p99, pace = posts.milliseconds(99), f"{posts.rate:,.0f} a second for {posts.seconds:.1f} s"
        return f"{p99:,.0f} ms (**{p99 / at_rest.milliseconds(99):.1f}**), {pace}"

    return {
        "Batches, with their nights": f"{rate:,.0f} a second",
        "Process memory, and for each document": f"{memory / 1e9:.2f} GB, **{memory / documents / 1000:.1f} KB**",
        "Process memory in a night": f"{max(by_night) / 1e9:.2f} GB",
        "Redis, and the snapshot in it": f"{stored[0] / 1e9:.2f} GB, {stored[1] / 1e9:.2f} GB",
        "Single posts at rest, p99": f"{at_rest.milliseconds(99):,.0f} ms, {at_rest.rate:,.0f} a second",
        "In a snapshot": against_rest(saving),
        "In a night": against_rest(night),
        "The slowest post": f"{max(at_rest.latencies + saving.latencies + night.latencies):.1f} s",
        "From `kill -9` to the next answer": f"**{restart:.1f} s**, with {journal / 1e6:.0f} MB of journal",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds corpora/reuters-1987.jsonl.gz")
    parser.add_argument("--documents", type=int, default=1_000_000, help="a multiple of 20,000, up to a million")
    parser.add_argument("--with-release", action="store_true", help="then measure release 0.2.0, from git's history")
    options = parser.parse_args()
    wires = [record | {"text": record["text"][:CHARACTERS]} for record in remix.corpus(options.data, "reuters-1987")]
    documents = options.documents

    def report(name: str, code: Path | None) -> None:
        records = remix.side_by_side(wires * 2, documents // BASE_DOCUMENTS, documents / DAYS)
        print_header(f"{documents:,} documents in the service", name)
        for row in measure(records, documents, code).items():
            print_row(*row)

    report("This release", None)
    if options.with_release:
        with earlier_release() as code:
            report("0.2.0", code)


if __name__ == "__main__":
    main()
