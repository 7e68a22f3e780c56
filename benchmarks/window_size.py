"""One week of 20,000 documents against one of a million, each in a process of its own."""

import os
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import remix
from reporting import data_folder, print_header, print_row, resident_bytes

from topicwire import Detector, Document, StreamSettings

BASE_DOCUMENTS = 20_000
EDITIONS = 50
DAYS = 7


class Week(NamedTuple):
    topics: int
    microseconds_a_document: float
    night_share: float
    megabytes: float
    snapshot_megabytes: float


def run_week(path: Path, per_day: int) -> Week:
    """The nights are run by hand, to time them apart. A first small run loads the kernels and the word lists."""
    detector, online, count, topics = _warm_detector(path), 0.0, 0, 0
    night = last_day = before_the_day = 0.0
    with path.open() as lines:
        for count, line in enumerate(lines, 1):
            document, began = Document.model_validate_json(line), time.process_time()
            topics += detector.assign(document).is_new
            online += time.process_time() - began
            if count % per_day == 0:
                began = time.process_time()
                detector.recluster()
                night, last_day, before_the_day = time.process_time() - began, online - before_the_day, online
    memory = resident_bytes(os.getpid())
    return Week(topics, 1e6 * online / count, 100 * night / last_day, memory / 1e6, len(detector.save()) / 1e6)


def _warm_detector(path: Path) -> Detector:
    detector = Detector()
    with path.open() as lines:
        for _, line in zip(range(200), lines, strict=False):
            detector.assign(Document.model_validate_json(line))
    detector.recluster()
    return Detector(StreamSettings(recluster=False))


def measure(base: list[remix.Record], editions: int) -> Week:
    per_day = editions * len(base) // DAYS
    with TemporaryDirectory() as folder, ProcessPoolExecutor(1, get_context("spawn")) as pool:
        path = remix.write(remix.side_by_side(base, editions, per_day), Path(folder) / "week.jsonl")
        return pool.submit(run_week, path, per_day).result()


def main() -> None:
    base = remix.mixed(data_folder(__doc__), BASE_DOCUMENTS)
    small, large = measure(base, 1), measure(base, EDITIONS)
    print_header("In the window", f"{BASE_DOCUMENTS:,}", f"{EDITIONS * BASE_DOCUMENTS:,}", "Ratio")
    names = (
        "New topics",
        "CPU a document, µs",
        "The last night, as % of its day",
        "Process memory, MB",
        "Snapshot, MB",
    )
    for name, less, more in zip(names, small, large, strict=True):
        print_row(name, f"{less:,.0f}", f"{more:,.0f}", f"**{more / less:.2f}**")
    each = (
        f"{1000 * week.megabytes / (editions * BASE_DOCUMENTS):.1f}"
        for week, editions in ((small, 1), (large, EDITIONS))
    )
    print_row("Process memory a document, KB", *each, "")


if __name__ == "__main__":
    main()
