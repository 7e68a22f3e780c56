"""What 10,000 watches cost the ingest of batches. The watches are names from the corpus itself, so they fire."""

import os
import random
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import redis
import remix
from reporting import data_folder, print_header, print_row
from serving import Server, redis_server, service

CORPORA = ("longform", "reuters-1987")
WATCHES = 10_000
DOCUMENTS, WARM_UP, TURN = 4000, 500, 250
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


class Side:
    """A server with its own Redis, and the time that the two have spent."""

    def __init__(self, stack: ExitStack) -> None:
        url = stack.enter_context(redis_server())
        self.store = stack.enter_context(redis.Redis.from_url(url))
        self.server: Server = stack.enter_context(service(url))
        self.server.configure("news", recluster=False)
        self.wall = self.cpu = 0.0

    def post(self, records: list[remix.Record]) -> None:
        before = self._cpu_seconds()
        self.wall += len(records) / self.server.post_batches("news", records)
        self.server.search("news", "anything")  # The archive must not catch up in the other side's turn.
        self.cpu += self._cpu_seconds() - before

    def _cpu_seconds(self) -> float:
        user, system = Path(f"/proc/{self.server.process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        info = self.store.info("cpu")
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK") + info["used_cpu_user"] + info["used_cpu_sys"]


def compare(name: str, records: list[remix.Record]) -> None:
    """The two sides take turns, so that a change in the machine's speed meets both."""
    with ExitStack() as stack:
        plain, watched = Side(stack), Side(stack)
        for watch in watches_for(records):
            watched.server.client.post("/v1/streams/news/watches", json=watch).raise_for_status()
        for side in (plain, watched):
            side.post(records[:WARM_UP])
            side.wall = side.cpu = 0.0
        for start in range(WARM_UP, WARM_UP + DOCUMENTS, TURN):
            for side in (plain, watched):
                side.post(records[start : start + TURN])
        alerts = watched.store.xlen("topicwire:{news}:events") - plain.store.xlen("topicwire:{news}:events")
    rates = (f"{DOCUMENTS / side.wall:,.0f}" for side in (plain, watched))
    ratios = f"**{plain.wall / watched.wall:.2f}**", f"**{plain.cpu / watched.cpu:.2f}**"
    print_row(name, *rates, *ratios, f"{alerts / (WARM_UP + DOCUMENTS):.1f}")


def main() -> None:
    data = data_folder(__doc__)
    names = "Documents a second", f"With {WATCHES:,} watches", "Ratio", "Ratio by CPU time", "Alerts a document"
    print_header("Batches", *names)
    for name in CORPORA:
        compare(name, remix.corpus(data, name))


if __name__ == "__main__":
    main()
