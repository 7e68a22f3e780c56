"""What the coverage of five queries costs against the first pages of the five searches. It uses SQLite."""

import argparse
import sqlite3
from contextlib import closing
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from remix import Record, corpus
from reporting import print_header, print_row
from search_speed import POSTED, ROUNDS, milliseconds, multiply
from serving import Server, redis_server, service

QUERIES = {
    "Companies": ["Apple", "Google", "Microsoft", "Tesla", "Amazon"],
    "Common words": ["new", "year", "Israel OR Gaza", "says", "compan*"],
}
# It holds all the documents that are posted.
PERIOD = {"since": "2023-12-01", "until": "2023-12-20"}


def compare(server: Server, name: str, queries: list[str], match: str) -> None:
    def get(route: str, q: str | list[str]) -> Record:
        parameters = {"q": q, "match": match, **PERIOD}
        return server.client.get(f"/v1/streams/news/{route}", params=parameters).raise_for_status().json()

    def searches() -> list[int]:
        return [get("search", q)["total"] for q in queries]

    def coverage() -> list[int]:
        return [item["document_count"] for item in get("coverage", queries)["items"]]

    if (counts := coverage()) != searches():
        raise RuntimeError("coverage and search count differently")
    rounds = [[milliseconds(side, server.cpu_seconds) for side in (coverage, searches)] for _ in range(ROUNDS)]
    own, peer = map(median, zip(*rounds, strict=True))
    print_row(name, f"`{match}`", f"{sum(counts):,}", f"{own:,.0f}", f"{peer:,.0f}", f"**{own / peer:.1f}**")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds corpora/feeds-fortnight.jsonl.gz")
    parser.add_argument("--documents", type=int, default=100_000)
    options = parser.parse_args()
    with TemporaryDirectory() as folder, redis_server() as url:
        file = Path(folder) / "archive.sqlite"
        with service(url, "--database-url", f"sqlite:///{file}") as server:
            server.configure("news", recluster=False)
            server.post_batches("news", corpus(options.data, "feeds-fortnight")[:POSTED])
            server.search("news", "nothing")
            with closing(sqlite3.connect(file, timeout=60)) as database:
                multiply(database, max(options.documents // POSTED, 1))
            print_header("Queries", "`match`", "Matches", "Coverage, ms", "Five searches, ms", "Ratio")
            for name, queries in QUERIES.items():
                for match in ("about", "mention"):
                    compare(server, name, queries, match)


if __name__ == "__main__":
    main()
