"""`topicwire detect` against a word count, against release 0.2.0 from git's history, and against river."""

import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import remix
from reporting import TOPICWIRE, cpu_seconds, data_folder, print_header, print_row
from river import cluster, feature_extraction
from serving import earlier_release

from topicwire import Detector, Document

REPEATS = 3
PEER_DOCUMENTS = 3000
ONE_CORE = ["taskset", "--cpu-list", "0"]
WORD_COUNT = [sys.executable, Path(__file__).with_name("word_count.py")]
DETECT = [*TOPICWIRE, "detect"]


def time_file(name: str, records: list[remix.Record], folder: Path, earlier: list[str]) -> None:
    path, commands = remix.write(records, folder / "input.jsonl"), (WORD_COUNT, DETECT, earlier)
    # In turns, so that a slow spell of the machine falls on all three.
    runs = [[cpu_seconds(*ONE_CORE, *command, path) for command in commands] for _ in range(REPEATS)]
    count, now, before = map(median, zip(*runs, strict=True))
    print_row(
        name, f"{now:.1f} s", f"{before:.1f} s", f"**{before / now:.2f}**", f"{count:.1f} s", f"**{now / count:.1f}**"
    )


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
    with TemporaryDirectory() as name, earlier_release() as code:
        folder, earlier = Path(name), ["env", f"PYTHONPATH={code}", *DETECT]
        for command in (DETECT, earlier):
            cpu_seconds(*command, remix.write(longform[:1500], folder / "warm.jsonl"))  # Compiles the kernels.
        print_header("File", "Now", "0.2.0", "Times as fast", "Word count", "Times as long")
        time_file("feeds-fortnight", remix.corpus(data, "feeds-fortnight"), folder, earlier)
        time_file("longform", longform, folder, earlier)
        time_file("reuters-1987", remix.corpus(data, "reuters-1987"), folder, earlier)
    own, peer = own_rate(longform[:PEER_DOCUMENTS]), peer_rate(longform[:PEER_DOCUMENTS])
    print_header("Documents a second", "`Detector`", "river TextClust", "Ratio")
    print_row(f"The first {PEER_DOCUMENTS:,} of longform", f"{own:,.0f}", f"{peer:,.1f}", f"**{own / peer:.0f}**")


if __name__ == "__main__":
    main()
