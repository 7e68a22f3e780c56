"""What 10,000 watches cost the ingest of batches. The watches are names from the corpus itself, so they fire."""

import random
import re
from collections import Counter
from collections.abc import Iterator

import remix
from redis import Redis
from reporting import data_folder, print_header, print_row
from serving import ingest_in_turns, redis_server, service

from topicwire.store.layout import keys_of

CORPORA = ("longform", "reuters-1987")
WATCHES = 10_000
DOCUMENTS = 4500
# A desk's clients are in the news now and then. No watch is for a name that is in more of the documents than this.
LARGEST_SHARE = 0.01
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{3,}(?: [A-Z][a-z]{2,}){0,2}")


def watches_for(records: list[remix.Record]) -> Iterator[dict[str, object]]:
    chance = random.Random(0)
    names = Counter(name for record in records for name in set(_NAME.findall(record["text"])))
    words = Counter(word for record in records for word in set(re.findall(r"\w+", record["text"].lower())))
    most = LARGEST_SHARE * len(records)
    rare = sorted(
        name for name, count in names.items() if count <= most and (" " in name or words[name.lower()] <= most)
    )
    for _ in range(WATCHES):
        one, other = chance.sample(rare, 2)
        forms = [f'"{one}"', f'"{one}"', one, f'"{one}" OR "{other}"', f'"{one}" -"{other}"', f"{one}*"]
        yield {"query": chance.choice(forms), "min_sources": chance.choice([1, 1, 2])}


def compare(name: str, records: list[remix.Record]) -> None:
    with redis_server() as one, redis_server() as other, service(one) as plain, service(other) as watched:
        for server in (plain, watched):
            server.configure("news", recluster=False)
        for watch in watches_for(records):
            watched.client.post("/v1/streams/news/watches", json=watch).raise_for_status()
        without, with_them = ingest_in_turns([plain, watched], records[:DOCUMENTS])
        alerts = count_events(other) - count_events(one)
    print_row(
        name, f"{without:,.0f}", f"{with_them:,.0f}", f"**{with_them / without:.2f}**", f"{alerts / DOCUMENTS:.1f}"
    )


def count_events(url: str) -> int:
    with Redis.from_url(url) as redis:
        return redis.xlen(keys_of("news").events)


def main() -> None:
    data = data_folder(__doc__)
    names = "Documents a second", f"With {WATCHES:,} watches", "Ratio", "Alerts a document"
    print_header("Batches", *names)
    for name in CORPORA:
        compare(name, remix.corpus(data, name))


if __name__ == "__main__":
    main()
