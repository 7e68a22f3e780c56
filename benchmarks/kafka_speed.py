"""The rate of `topicwire kafka` beside that of `topicwire ingest`, by the clock. It needs two idle cores.

Both send the same documents to new streams of one service, in turns, and write every assignment. The bridge reads eight
partitions of librdkafka's mock cluster, and writes events too. `ingest` is timed from when it has loaded, and the
bridge from when it has joined its group, which the mock cluster delays by three seconds. Both are timed to their end.
"""

import json
import subprocess
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import remix
from confluent_kafka import Producer
from remix import Record
from reporting import TOPICWIRE, data_folder, print_header, print_row
from serving import Server, redis_server, service

# The mock cluster keeps only 5 MB of a partition.
CORPORA = {"feeds-fortnight": 12_000, "longform": 3000}
TOPICS, PARTITIONS, ROUNDS = ("in-0", "in-1"), 4, 3


def seconds_of(*arguments: str | Path) -> float:
    began = time.perf_counter()
    subprocess.run([*TOPICWIRE, *arguments], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.perf_counter() - began


def ingest_seconds(options: list[str], records: list[Record]) -> float:
    with TemporaryDirectory() as folder:
        one, whole = (remix.write(part, Path(folder, f"{len(part)}.jsonl")) for part in (records[:1], records))
        loading = seconds_of("ingest", one, *options)
        return seconds_of("ingest", whole, *options) - loading


def bridge_seconds(options: list[str], records: list[Record]) -> float:
    producer = Producer({"test.mock.num.brokers": 1, "log_level": 3})
    (broker,) = producer.list_topics(timeout=30).brokers.values()
    for number, record in enumerate(records):
        topic, partition = divmod(number % (len(TOPICS) * PARTITIONS), PARTITIONS)
        producer.produce(TOPICS[topic], json.dumps(record), partition=partition)
    producer.flush()
    command = [*TOPICWIRE, "kafka", "--brokers", f"{broker.host}:{broker.port}", *options, "--until-end"]
    command += ["--produce", "out", "--events", "events", *(f"--consume={topic}" for topic in TOPICS)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("Reading"))
        began, said = time.perf_counter(), process.stderr.read()
    if f"Messages: {len(records):,}." not in said:
        raise RuntimeError(said)
    return time.perf_counter() - began


def rates(server: Server, name: str, records: list[Record]) -> list[float]:
    """Of `ingest` and of the bridge."""
    found = []
    for way in (ingest_seconds, bridge_seconds):
        stream = f"{name}-{way.__name__}"
        found.append(len(records) / way(["--url", str(server.client.base_url), "--stream", stream], records))
        server.search(stream, "qqqq")  # So that its indexing does not slow the next.
    return found


def main() -> None:
    data = data_folder(__doc__)
    print_header("Documents a second", "`ingest`", "`kafka`", "Ratio")
    with redis_server() as url, service(url) as server:
        for name, count in CORPORA.items():
            records = remix.corpus(data, name)[:count]
            server.post_batches(f"{name}-warm-up", records[:1000])
            rounds = [rates(server, f"{name}-{number}", records) for number in range(ROUNDS)]
            ingest, bridge = map(median, zip(*rounds, strict=True))
            print_row(name, f"{ingest:,.0f}", f"{bridge:,.0f}", f"**{bridge / ingest:.2f}**")


if __name__ == "__main__":
    main()
