"""What the archive costs ingest, and how long a first page takes against the bare database query. It uses SQLite."""

import argparse
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from remix import Record, corpus, end_to_end
from reporting import print_header, print_row
from serving import redis_server, service

# Each with the FTS5 expression that someone would write for it by hand.
QUERIES = {
    "Texaco/Pennzoil": '"§texaco" AND "§pennzoil"',
    '"interest rates"': '"interest rates"',
    "oil OR gas": '"§oil" OR "§gas"',
    "compan*": '"compan"*',
    "said": '"said"',
}
BARE_QUERY = "SELECT rowid FROM topicwire_terms(?) ORDER BY rank LIMIT 20"
WARM_UP = 1000


def milliseconds(action: Callable[[], object]) -> float:
    def once() -> float:
        began = time.perf_counter()
        action()
        return 1000 * (time.perf_counter() - began)

    return median(once() for _ in range(9))


def rate_without_archive(records: list[Record]) -> float:
    """A file stands where the archive's folder should be."""
    with redis_server() as url, service(url, "--data-dir", __file__) as server:
        server.post_batches("news", records[:WARM_UP])
        return server.post_batches("news", records[WARM_UP:])


def measure(records: list[Record], folder: Path) -> None:
    without = rate_without_archive(records)
    with redis_server() as url, service(url, "--data-dir", str(folder)) as server:
        server.post_batches("news", records[:WARM_UP])
        server.search("news", "oil")
        rate, ended = server.post_batches("news", records[WARM_UP:]), time.perf_counter()
        server.search("news", "oil")
        lag = time.perf_counter() - ended
        print_header("Documents", "A second, without the archive", "With it", "Ratio", "Then complete after")
        print_row(f"{len(records):,}", f"{without:,.0f}", f"{rate:,.0f}", f"{rate / without:.2f}", f"{lag:.1f} s")

        print_header("Query", "Matches", "First page, ms", "Bare query, ms", "Ratio")
        with closing(sqlite3.connect(folder / "archive/archive.sqlite")) as database:
            for q, expression in QUERIES.items():
                page = milliseconds(partial(server.search, "news", q))
                bare = milliseconds(lambda words=expression: database.execute(BARE_QUERY, [words]).fetchall())
                total = server.search("news", q)["total"]
                print_row(f"`{q}`", f"{total:,}", f"{page:.1f}", f"{bare:.1f}", f"{page / bare:.1f}")
            (size,) = database.execute(
                "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
            ).fetchone()
        print(f"\nThe archive takes {size / len(records):,.0f} bytes a document.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds corpora/reuters-1987.jsonl.gz")
    parser.add_argument("--documents", type=int, default=20_000, help="a million needs about 10 GB of memory")
    options = parser.parse_args()
    base = corpus(options.data, "reuters-1987")
    editions = options.documents // len(base) + 1
    with TemporaryDirectory() as folder:
        measure(list(islice(end_to_end(base, editions, per_day=400), options.documents)), Path(folder))


if __name__ == "__main__":
    main()
