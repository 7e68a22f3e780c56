"""What a first page of search costs against the bare database query. It uses SQLite."""

import argparse
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from remix import Record, corpus
from reporting import print_header, print_row
from serving import Server, redis_server, service

from topicwire.archive.tables import CONTENTS, DOCUMENTS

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
POSTED = 20_000
ROUNDS, ROUND_SECONDS = 3, 0.4


def multiply(database: sqlite3.Connection, times: int) -> None:
    """Store every document again under other digests. To post a million would take an hour."""
    (last,) = database.execute("SELECT max(position) FROM topicwire_documents").fetchone()
    lines = ", ".join(name for _, name, *_ in database.execute("PRAGMA table_info(topicwire_terms_1)"))
    for copy in range(1, times):
        changed = {"position": f"position + {copy * last}", "digest": f"'{copy}:' || digest"}
        with database:
            for table in (DOCUMENTS, CONTENTS):
                columns = ", ".join(changed.get(column.name, column.name) for column in table.columns)
                database.execute(f"INSERT INTO {table} SELECT {columns} FROM {table} WHERE position <= ?", [last])
            database.execute(
                f"INSERT INTO topicwire_terms_1(rowid, {lines}) SELECT rowid + ?, * FROM topicwire_terms_1"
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
        with closing(sqlite3.connect(file, timeout=60)) as database:
            multiply(database, times)
            compare_pages(server, database)
    count = len(records) * times
    print(f"\nThe archive has {count:,} documents, of {file.stat().st_size / count:,.0f} bytes each.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds corpora/reuters-1987.jsonl.gz")
    parser.add_argument("--documents", type=int, default=1_000_000, help="a million needs 6 GB of disk")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        records = corpus(options.data, "reuters-1987")[:POSTED]
        measure_pages(records, max(options.documents // POSTED, 1), Path(folder) / "archive.sqlite")


if __name__ == "__main__":
    main()
