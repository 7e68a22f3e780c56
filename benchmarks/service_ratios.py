"""The service's writes and reads by the clock, beside release 0.2.0. It needs git's history, and two idle cores.

All have their defaults, so they re-cluster, and take turns at the same documents.
"""

import time
from collections.abc import Callable, Sequence
from statistics import median

import remix
from load import post_singly
from remix import Record
from reporting import data_folder, median_milliseconds, print_header, print_row
from serving import Server, both_releases, redis_server, service

CORPORA = ("feeds-fortnight", "longform")
MOST_DOCUMENTS = 30_000
# The shares of a corpus that are not timed, and that go in batches. The rest are single posts.
WARM_UP, BATCHED = 0.1, 0.6
ALONE, ALONE_TURN, TURN = 600, 100, 3000
READ_ROUNDS = 10


def turn_search_off(server: Server) -> None:
    """No setting does that, so the database takes each new document for one that is indexed."""
    server.run_sql(
        "CREATE TRIGGER unsearched AFTER INSERT ON topicwire_documents BEGIN UPDATE topicwire_documents "
        "SET needs_index = false WHERE stream_id = new.stream_id AND position = new.position; END"
    )


def in_turns(
    sides: Sequence[Server], post: Callable[[Server, Sequence[Record]], float], records: Sequence[Record]
) -> list[tuple[float, float]]:
    """Each side's documents a second: until the last answer, and until search has them all. `post` gives the first."""
    posting, searching = [0.0] * len(sides), [0.0] * len(sides)
    for start in range(0, len(records), TURN):
        for number, server in enumerate(sides):
            posting[number] += len(part := records[start : start + TURN]) / post(server, part)
            began = time.perf_counter()
            server.search("news", "qqqq")
            searching[number] += time.perf_counter() - began
    return [(len(records) / one, len(records) / (one + other)) for one, other in zip(posting, searching, strict=True)]


def in_batches(server: Server, records: Sequence[Record]) -> float:
    return server.post_batches("news", records)


def singly(server: Server, records: Sequence[Record]) -> float:
    return post_singly(server.port, "news", records).rate


def print_ratio(name: str, old: float, new: float, form: str = ",.0f") -> None:
    print_row(name, f"{old:{form}}", f"{new:{form}}", f"**{new / old:.2f}**")


def compare_batches(name: str, sides: Sequence[Server], warm_up: list[Record], records: list[Record]) -> None:
    with redis_server() as url, service(url) as unsearched:
        in_turns([*sides, unsearched], in_batches, warm_up)
        turn_search_off(unsearched)
        old, new, (without_search, _) = in_turns([*sides, unsearched], in_batches, records)
    print_header(f"{name}, documents a second", "Without search", "Until search is complete", "Ratio")
    print_ratio("Batches", without_search, new[1])
    print_header(name, "0.2.0", "Now", "Ratio")
    print_ratio("Batches, documents a second", old[0], new[0])
    print_ratio("The same, until search is complete", old[1], new[1])


def compare_single_posts(sides: Sequence[Server], records: list[Record]) -> None:
    old, new = in_turns(sides, singly, records[:-ALONE])
    print_ratio("Single posts on 32 connections, a second", old[0], new[0])
    latencies: list[list[float]] = [[] for _ in sides]
    for start in range(len(records) - ALONE, len(records), ALONE_TURN):
        for own, server in zip(latencies, sides, strict=True):
            own += post_singly(server.port, "news", records[start : start + ALONE_TURN], connections=1).latencies
            server.search("news", "qqqq")
    print_ratio("One post alone, median ms", *(1000 * median(own) for own in latencies), ".2f")


def reads_of(server: Server, records: list[Record]) -> dict[str, Callable[[], object]]:
    def get(path: str, **parameters: object) -> Callable[[], object]:
        return lambda: server.client.get(f"/v1/streams/news{path}", params=parameters).raise_for_status()

    largest = get("/topics", sort="size")().json()["items"][0]["id"]
    since, until = (records[at]["published_at"] for at in (-3000, -1))
    return {
        "The stream": get(""),
        "A document": get("/documents", id=records[0]["id"]),
        "A topic": get(f"/topics/{largest}"),
        "20 of its documents": get(f"/topics/{largest}/documents", limit=20),
        "50 topics": get("/topics", limit=50),
        "100 events": get("/events", limit=100),
        "A search": get("/search", q="oil"),
        "A briefing": get("/briefing", since=since, until=until),
        "The Atom feed": get("/topics.atom"),
        "The export": get("/export"),
    }


def compare_reads(name: str, sides: Sequence[Server], records: list[Record]) -> None:
    old_reads, new_reads = (reads_of(server, records) for server in sides)
    print_header(f"{name}, median ms", "0.2.0", "Now", "Ratio")
    for read in old_reads:
        rounds = range(1 if read == "The export" else READ_ROUNDS)
        times = [[median_milliseconds(reads[read], 0.05) for reads in (old_reads, new_reads)] for _ in rounds]
        print_ratio(read, *map(median, zip(*times, strict=True)), ",.2f")


def main() -> None:
    data = data_folder(__doc__)
    for name in CORPORA:
        records = remix.corpus(data, name)[:MOST_DOCUMENTS]
        first, last = (round(share * len(records)) for share in (WARM_UP, WARM_UP + BATCHED))
        with both_releases() as sides:
            compare_batches(name, sides, records[:first], records[first:last])
            compare_single_posts(sides, records[last:])
            compare_reads(name, sides, records)


if __name__ == "__main__":
    main()
