"""What an encoder costs: the service against the local model alone, and given vectors against words only.

It needs the extra `semantic`. Each time is the CPU time of the process that does the work, once it has started.
"""

import os
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import remix
from reporting import data_folder, print_header, print_row
from serving import Server, redis_server, service

from topicwire import Detector, Document, StreamSettings
from topicwire.encoders.encoder import text_to_encode
from topicwire.encoders.local import LocalEncoder

ENCODED_DOCUMENTS = 256
GIVEN_DOCUMENTS = 3000
DIMENSIONS = 384
TURNS = 4


def with_vectors(records: Sequence[remix.Record]) -> list[remix.Record]:
    """Vectors that are near within each topic that words find. Random ones would soon be ignored, and cost less."""
    detector, chance, centres, made = Detector(), np.random.default_rng(0), {}, []
    for record in records:
        topic_id = detector.assign(Document(**record)).topic_id
        centre = centres.setdefault(topic_id, chance.normal(size=DIMENSIONS))
        made.append(record | {"embedding": (centre + 0.7 * chance.normal(size=DIMENSIONS)).round(6).tolist()})
    return made


def turns(records: Sequence[remix.Record]) -> list[Sequence[remix.Record]]:
    """Both sides of a ratio take each part in turn, so that a slow spell of the machine falls on both."""
    size = len(records) // TURNS
    return [records[start : start + size] for start in range(0, size * TURNS, size)]


def posting_seconds(server: Server, stream: str, records: Sequence[remix.Record]) -> float:
    def used() -> float:
        fields = Path(f"/proc/{server.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    began = used()
    server.post_batches(stream, records)
    return used() - began


def library_seconds(detector: Detector, records: Sequence[remix.Record]) -> float:
    began = time.process_time()
    for record in records:
        detector.assign(Document(**record))
    return time.process_time() - began


def encoding_seconds(model: LocalEncoder, records: Sequence[remix.Record]) -> float:
    texts, began = [text_to_encode(Document(**record)) for record in records], time.process_time()
    model.encode(texts)
    return time.process_time() - began


def print_ratio(name: str, documents: int, seconds: Sequence[tuple[float, float]]) -> None:
    own, peer = (documents / sum(side) for side in zip(*seconds, strict=True))
    print_row(name, f"{own:,.0f}", f"{peer:,.0f}", f"**{own / peer:.2f}**")


def time_given(server: Server, records: Sequence[remix.Record]) -> None:
    parts = list(zip(turns(with_vectors(records)), turns(records), strict=True))
    library_seconds(Detector(StreamSettings(encoder="given")), parts[0][0][:200])  # Loads the kernels.
    given, words = Detector(StreamSettings(encoder="given")), Detector()
    print_header("Documents a second", "With given vectors", "Words only", "Ratio")
    seconds = [(library_seconds(given, own), library_seconds(words, bare)) for own, bare in parts]
    print_ratio("Library", len(records), seconds)
    server.post_batches("warm", records)  # A process is slower on words that it has not met.
    server.configure("given", encoder="given")
    seconds = [(posting_seconds(server, "given", own), posting_seconds(server, "words", bare)) for own, bare in parts]
    print_ratio("Service", len(records), seconds)


def time_local(server: Server, records: Sequence[remix.Record]) -> None:
    model = LocalEncoder("multilingual")
    model.encode(["It is loaded before the clock starts."])
    print_header("Documents a second", "Service with `multilingual`", "The model alone", "Ratio")
    for name, stream in (("Articles", records), ("Headlines", [record | {"text": ""} for record in records])):
        server.configure(name.lower(), encoder="multilingual")
        parts = turns(stream)
        seconds = [(posting_seconds(server, name.lower(), part), encoding_seconds(model, part)) for part in parts]
        print_ratio(name, len(stream), seconds)


def main() -> None:
    os.environ["OMP_NUM_THREADS"] = "1"  # Idle threads spin, which would count as CPU time.
    records = [record for record in remix.corpus(data_folder(__doc__), "reuters-1987") if record["title"]]
    with redis_server() as url, service(url) as server:
        time_given(server, records[:GIVEN_DOCUMENTS])
        time_local(server, records[:ENCODED_DOCUMENTS])


if __name__ == "__main__":
    main()
