"""What the archive costs ingest, and what a first page costs against the bare database query. It uses SQLite."""

import argparse
import sqlite3
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from redis import Redis
from remix import Record, corpus
from reporting import print_header, print_row
from serving import WARM_UP, Server, redis_server, service

from topicwire.store.redis.layout import keys_of

# Each with the FTS5 expression that someone would write for it by hand.
QUERIES = {
    "Texaco/Pennzoil": '"§texaco" AND "§pennzoil"',
    "Volcker": '"§volcker"',
    '"interest rates"': '"interest rates"',
    "oil OR gas": '"§oil" OR "§gas"',
    "compan*": '"compan"*',
    "said": '"said"',
}
BARE_QUERY = "SELECT rowid FROM topicwire_terms_1(?) ORDER BY rank LIMIT 20"
COMPARED, POSTED = 5500, 20_000
ROUNDS, ROUND_SECONDS = 3, 0.4


def compare_ingest(name: str, records: list[Record]) -> None:
    """Both sides post at once, to meet the same machine. On one, a file stands in place of the archive's folder."""

    def post(server: Server) -> tuple[float, float]:
        """The CPU time until the last answer, and until search has every document."""
        server.post_batches("news", records[:WARM_UP])
        began = server.cpu_seconds()
        server.post_batches("news", records[WARM_UP:])
        answered = server.cpu_seconds()
        if server is indexing:
            server.search("news", "nothing")
        return answered - began, server.cpu_seconds() - began

    with (
        redis_server() as one,
        redis_server() as other,
        service(one, "--data-dir", __file__) as plain,
        service(other) as indexing,
        ThreadPoolExecutor() as threads,
    ):
        (without, _), (answered, complete) = threads.map(post, [plain, indexing])
    rates = (f"{(len(records) - WARM_UP) / seconds:,.0f}" for seconds in (without, answered))
    print_row(name, *rates, f"**{without / answered:.2f}**", f"{without / complete:.2f}")


def multiply(redis: Redis, database: sqlite3.Connection, times: int) -> None:
    """Store every document again under other digests, in both stores. To post a million would take an hour."""
    keys = keys_of("news")
    hashes = {key: redis.hgetall(key) for key in (keys.documents, keys.texts, keys.answers, keys.places)}
    arrivals = redis.zrange(keys.arrivals, 0, -1, withscores=True)
    (last,) = database.execute("SELECT max(id) FROM topicwire_documents").fetchone()
    for copy in range(1, times):
        mark = f"{copy}:"
        for key, values in hashes.items():
            redis.hset(key, mapping={mark.encode() + digest: value for digest, value in values.items()})
        redis.zadd(keys.arrivals, {mark.encode() + digest: arrival for digest, arrival in arrivals})
        with database:
            database.execute(
                "INSERT INTO topicwire_documents"
                " SELECT id + ?, stream_id, ? || digest, topic_id, time, language, checksum"
                " FROM topicwire_documents WHERE id <= ?",
                (copy * last, mark, last),
            )
            database.execute(
                "INSERT INTO topicwire_terms_1(rowid, title, text, tags) SELECT rowid + ?, * FROM topicwire_terms_1"
                " WHERE rowid <= ?",
                (copy * last, last),
            )


def milliseconds(action: Callable[[], object], clock: Callable[[], float]) -> float:
    began, ends, count = clock(), time.perf_counter() + ROUND_SECONDS, 0
    while not count or time.perf_counter() < ends:
        action()
        count += 1
    return 1000 * (clock() - began) / count


def compare_pages(server: Server, database: sqlite3.Connection) -> None:
    def ask_bare(expression: str) -> None:
        database.execute(BARE_QUERY, [expression]).fetchall()

    print_header("Query", "Matches", "First page, ms", "Bare query, ms", "Ratio")
    for q, expression in QUERIES.items():
        first = server.search("news", q)
        if len(first["items"]) < 20:
            raise RuntimeError("the page is not full")
        sides = (
            (partial(server.search, "news", q), server.cpu_seconds),
            (partial(ask_bare, expression), time.process_time),
        )
        rounds = [[milliseconds(*side) for side in sides] for _ in range(ROUNDS)]
        page, bare = map(median, zip(*rounds, strict=True))
        print_row(f"`{q}`", f"{first['total']:,}", f"{page:,.0f}", f"{bare:,.0f}", f"**{page / bare:.1f}**")


def measure_pages(records: list[Record], times: int, file: Path) -> None:
    with redis_server() as url, service(url, "--database-url", f"sqlite:///{file}") as server:
        server.configure("news", recluster=False)
        server.post_batches("news", records)
        server.search("news", "oil")
        with Redis.from_url(url) as redis, closing(sqlite3.connect(file, timeout=60)) as database:
            redis.config_set("appendonly", "no")  # Its rewriting would count as the searches' time.
            multiply(redis, database, times)
            compare_pages(server, database)
    count = len(records) * times
    print(f"\nThe archive has {count:,} documents, of {file.stat().st_size / count:,.0f} bytes each.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds corpora/reuters-1987.jsonl.gz and longform.jsonl.gz")
    parser.add_argument("--documents", type=int, default=1_000_000, help="a million needs 3 GB of memory, and of disk")
    options = parser.parse_args()
    print_header("Batches", "Documents a second", "With the archive", "Ratio", "Until search is complete")
    for name in ("longform", "reuters-1987"):
        compare_ingest(name, corpus(options.data, name)[:COMPARED])
    with TemporaryDirectory() as folder:
        records = corpus(options.data, "reuters-1987")[:POSTED]
        measure_pages(records, max(options.documents // POSTED, 1), Path(folder) / "archive.sqlite")


if __name__ == "__main__":
    main()
