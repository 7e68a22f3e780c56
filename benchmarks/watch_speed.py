"""What 10,000 watches cost the ingest of full articles. They are names from the corpus itself, so they fire."""

import random
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from redis import Redis
from remix import Record, corpus
from reporting import data_folder, print_header, print_row
from serving import Server, ingest_in_turns, redis_server, service

from topicwire.search.query import parse_query
from topicwire.search.query_set import QuerySet
from topicwire.store.redis.layout import keys_of

WATCHES, DOCUMENTS = 10_000, 3500
LARGEST_SHARE = 0.01
_SAMPLE = 1000
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{3,}(?: [A-Z][a-z]{2,}){0,2}")


def drawn_watches(records: list[Record], count: int) -> list[Record]:
    """For runs of capitalised words that are rare as they are written. Some, such as "From The", match most texts."""
    chance, most = random.Random(0), LARGEST_SHARE * len(records)
    names = Counter(name for record in records for name in set(_NAME.findall(record["text"])))
    words = Counter(word for record in records for word in set(re.findall(r"\w+", record["text"].lower())))
    rare = sorted(name for name, uses in names.items() if uses <= most and (" " in name or words[name.lower()] <= most))

    def draw(one: str, other: str) -> Record:
        forms = [f'"{one}"', f'"{one}"', one, f'"{one}" OR "{other}"', f'"{one}" -"{other}"', f"{one}*"]
        return {"query": chance.choice(forms), "min_sources": chance.choice([1, 1, 2])}

    return [draw(*chance.sample(rare, 2)) for _ in range(count)]


def narrow_among(watches: list[Record], records: list[Record]) -> list[Record]:
    """Those that match few documents, as a desk's clients do."""
    queries, sample = QuerySet(), random.Random(0).sample(records, _SAMPLE)
    queries.update({str(place): parse_query(watch["query"]) for place, watch in enumerate(watches)}, removed=[])
    matches = Counter(name for record in sample for name in queries.matching("en", record["title"], record["text"], []))
    return [watch for place, watch in enumerate(watches) if matches[str(place)] <= LARGEST_SHARE * _SAMPLE]


def add_watches(server: Server, watches: list[Record]) -> None:
    with ThreadPoolExecutor(16) as threads:
        for answer in threads.map(lambda watch: server.client.post("/v1/streams/news/watches", json=watch), watches):
            answer.raise_for_status()


def count_events(server: Server) -> int:
    with Redis.from_url(str(server.redis_url)) as redis:
        return redis.xlen(keys_of("news").events)


def main() -> None:
    records = corpus(data_folder(__doc__), "longform")
    drawn = drawn_watches(records, WATCHES * 5 // 4)
    kinds = {"None": [], "Narrow": narrow_among(drawn, records)[:WATCHES], "As drawn": drawn[:WATCHES]}
    with ExitStack() as stack:
        servers = [stack.enter_context(service(stack.enter_context(redis_server()))) for _ in kinds]
        for server, watches in zip(servers, kinds.values(), strict=True):
            server.configure("news", recluster=False)
            add_watches(server, watches)
        rates, events = ingest_in_turns(servers, records[:DOCUMENTS]), list(map(count_events, servers))
    print_header("Watches", "Count", "Alerts a document", "Documents a second", "Ratio")
    for (name, watches), rate, count in zip(kinds.items(), rates, events, strict=True):
        alerts = (count - events[0]) / DOCUMENTS
        print_row(name, f"{len(watches):,}", f"{alerts:.1f}", f"{rate:,.0f}", f"**{rate / rates[0]:.2f}**")


if __name__ == "__main__":
    main()
