"""What the speed benchmarks share: their one argument, their table, and the cost of a process."""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

TOPICWIRE = [sys.executable, "-m", "topicwire"]


def data_folder(description: str | None) -> Path:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="holds corpora/NAME.jsonl.gz: see docs/benchmarks.md")
    return parser.parse_args().data


def print_header(*names: str) -> None:
    print()
    print_row(*names)
    print("|---" * len(names) + "|")


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def median_milliseconds(action: Callable[[], object], seconds: float) -> float:
    """Of as many calls as begin within a time, and at least one."""
    times: list[float] = []
    while not times or sum(times) < seconds:
        began = time.perf_counter()
        action()
        times.append(time.perf_counter() - began)
    return 1000 * median(times)


def cpu_seconds(*command: str | Path) -> float:
    """User and system time of a whole process, its threads included."""
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return usage.ru_utime + usage.ru_stime


def resident_bytes(process_id: int) -> int:
    return 1024 * int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(process_id)]))
