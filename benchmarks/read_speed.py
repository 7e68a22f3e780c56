"""Every route that reads, the client, and the commands, on a small and a large stream of feed items.

Times are by the clock. A read that has to be no slower on a larger stream should have a ratio near 1.
"""

import argparse
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import remix
from remix import Record
from reporting import TOPICWIRE, median_milliseconds, print_header, print_row
from serving import Server, redis_server, service

from topicwire.client import Client

PER_DAY = 3000
ANALYSIS = {"model": "lda", "topics": 20}
STREAM = "/v1/streams/news"
Timings = Iterator[tuple[str, Callable[[], object]]]


def routes(server: Server, client: Client, record: Record) -> Timings:
    """All of OpenAPI's that take GET and have an end, with a feed or a webhook left out: those are one record each."""
    topic, storyline = (next(of(sort="size")).id for of in (client.topics, client.storylines))
    watch, analysis = next(iter(client.watches)).id, next(iter(client.analyses)).id
    document = next(client.analyses.mixtures(analysis)).id
    paths = [
        *("", "/documents?id={document}", "/export", "/export?q=ukraine", "/bursts", "/events", "/events?limit=1000"),
        *("/topics", "/topics?sort=size", "/topics?q=ukraine", "/topics?min_sources=3", "/topics.atom"),
        *("/topics/{topic}", "/topics/{topic}/documents", "/storylines", "/storylines/{storyline}"),
        *("/search?q=ukraine", "/search?q=the", "/search/topics?q=ukraine", "/briefing", "/briefing?q=ukraine"),
        *("/watches", "/watches/{watch}", "/watches/preview?query=ukraine", "/topics.atom?watch={watch}"),
        *("/analyses", "/analyses/{analysis}", "/analyses/{analysis}/documents", "/jobs/{analysis}"),
        *("/analyses/{analysis}/links?document_id={document}", "/feeds", "/webhooks", "/tune"),
    ]
    pages = ["/topics/{topic}/articles", "/topics/{topic}/movable", "/search?q=ukraine", "/watches/{watch}/alerts"]
    addresses = {f"…{path}": STREAM + path for path in paths} | {path: path for path in ("/v1/streams", "/metrics")}
    addresses |= {f"/dashboard/…{path}": f"/dashboard/streams/news{path}" for path in pages}
    ids = {"topic": topic, "storyline": storyline, "watch": watch, "analysis": analysis, "document": document}
    for name, address in addresses.items():
        yield f"`GET {name}`", lambda address=address: server.client.get(address.format(**ids)).raise_for_status()
    yield "`POST …/match`", lambda: server.client.post(f"{STREAM}/match", json=record).raise_for_status()


def client_calls(client: Client, records: list[Record]) -> Timings:
    topic = next(client.topics(sort="size")).id
    yield "`client.document`", partial(client.document, records[0]["id"])
    yield "`client.search`", partial(client.search, "ukraine")
    yield "`client.briefing`", client.briefing
    yield "`client.post_many`, 1,000 known", partial(client.post_many, records[:1000])
    yield "`client.topic_documents`", lambda: list(client.topic_documents(topic))
    for name in ("topics", "storylines", "events", "export"):
        yield f"`client.{name}`, all", lambda name=name: list(getattr(client, name)())


def commands(server: Server, records: list[Record], folder: Path) -> Timings:
    """Not those that never end, nor `evaluate` and `tune`, which need labels."""
    file, url = remix.write(records, folder / "input.jsonl"), f"--url=http://127.0.0.1:{server.port}"
    stores, backup = [f"--redis-url={server.redis_url}", f"--data-dir={server.data_dir}"], folder / "backup"
    lines = {
        "--help": [],
        "search": ["ukraine", url],
        "brief": [url],
        "export": [url],
        "feeds list": [url],
        "watches list": [url],
        "watches preview": ["ukraine", url],
        "ingest": [file, "--stream=again", url],
        "detect": [file],
        "analyze": [file, "--topics=20"],
        "backup": [backup, *stores],
        "restore": [backup, f"--data-dir={folder / 'restored'}"],
        "rebuild": ["news", *stores],
    }
    for name, arguments in lines.items():
        yield f"`topicwire {name}`", partial(run, *name.split(), *arguments)
        if name == "ingest":
            server.client.delete("/v1/streams/again").raise_for_status()


def run(*arguments: str | Path) -> None:
    done = subprocess.run([*TOPICWIRE, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)


def measure(base: list[Record], size: int) -> dict[str, float]:
    records = list(islice(remix.end_to_end(base, size // len(base) + 1, PER_DAY), size))
    with (
        redis_server() as url,
        service(url) as server,
        Client("news", url=f"http://127.0.0.1:{server.port}") as client,
        TemporaryDirectory() as folder,
    ):
        client.configure()
        client.watches.add("ukraine")
        server.post_batches("news", records)
        server.search("news", "qqqq")
        client.analyses.result(client.analyses.start(**ANALYSIS).id)
        reads = (*routes(server, client, records[-1] | {"id": "new"}), *client_calls(client, records))
        times = {name: median_milliseconds(read, 0.3) for name, read in reads}
        return times | {name: median_milliseconds(one, 0) for name, one in commands(server, records, Path(folder))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds corpora/feeds-fortnight.jsonl.gz")
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000])
    arguments = parser.parse_args()
    columns = [measure(remix.corpus(arguments.data, "feeds-fortnight"), size) for size in arguments.sizes]
    print_header("Median ms", *(f"{size:,} documents" for size in arguments.sizes), "Ratio")
    for name in columns[0]:
        print_row(name, *(f"{one[name]:,.1f}" for one in columns), f"**{columns[-1][name] / columns[0][name]:.1f}**")


if __name__ == "__main__":
    main()
