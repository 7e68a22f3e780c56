"""`topicwire detect` against a word count, with and without its nights, and against river."""

import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import remix
from reporting import TOPICWIRE, cpu_seconds, data_folder, print_header, print_row
from river import cluster, feature_extraction

from topicwire import Detector, Document

REPEATS = 3
PEER_DOCUMENTS = 3000
ONE_CORE = ["taskset", "--cpu-list", "0"]
WORD_COUNT = [sys.executable, Path(__file__).with_name("word_count.py")]


def time_file(name: str, records: list[remix.Record], folder: Path) -> None:
    path, online = remix.write(records, folder / "input.jsonl"), [*TOPICWIRE, "detect", "--no-recluster"]
    commands = ([*ONE_CORE, *WORD_COUNT], [*ONE_CORE, *online], [*ONE_CORE, *TOPICWIRE, "detect"])
    # In turns, so that a slow spell of the machine falls on all three.
    runs = [[cpu_seconds(*command, path) for command in commands] for _ in range(REPEATS)]
    count, alone, nightly = map(median, zip(*runs, strict=True))
    seconds = (f"{count:.1f} s", f"{alone:.1f} s", f"**{alone / count:.2f}**", f"{nightly:.1f} s")
    print_row(name, *seconds, f"**{nightly / alone:.2f}**")


def own_rate(records: list[remix.Record]) -> float:
    began, detector = time.process_time(), Detector()
    for record in records:
        detector.assign(Document(**record))
    return len(records) / (time.process_time() - began)


def peer_rate(records: list[remix.Record]) -> float:
    """It learns each document and is not asked for its cluster, which would take about as long again."""
    began, words, model = (
        time.process_time(),
        feature_extraction.BagOfWords(),
        cluster.TextClust(real_time_fading=False),
    )
    for record in records:
        model.learn_one(words.transform_one(f"{record['title']} {record['text']}"))
    return len(records) / (time.process_time() - began)


def main() -> None:
    data = data_folder(__doc__)
    longform = remix.corpus(data, "longform")
    with TemporaryDirectory() as name:
        folder = Path(name)
        cpu_seconds(*TOPICWIRE, "detect", remix.write(longform[:500], folder / "warm.jsonl"))  # Compiles the kernels.
        print_header("File", "Word count", "`--no-recluster`", "Ratio", "With nights", "Ratio")
        time_file("longform", longform, folder)
        time_file("30,000 articles in large stories", list(remix.large_stories(longform, 30_000, 10_000)), folder)
        time_file("reuters-1987", remix.corpus(data, "reuters-1987"), folder)
    own, peer = own_rate(longform[:PEER_DOCUMENTS]), peer_rate(longform[:PEER_DOCUMENTS])
    print_header("Documents a second", "`Detector`", "river TextClust", "Ratio")
    print_row(f"The first {PEER_DOCUMENTS:,} of longform", f"{own:,.0f}", f"{peer:,.1f}", f"**{own / peer:.0f}**")


if __name__ == "__main__":
    main()
