"""On a first start, another process compiles half of the engine. The two share their work through the cache."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Thread

from topicwire.text.compiled import can_be_kept, is_first_start


def has_second_core() -> bool:
    return (len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1) > 1


@contextmanager
def second_compiler() -> Iterator[None]:
    """Nothing waits for it: whatever it has not compiled, this process compiles when it needs to."""
    if not (is_first_start() and can_be_kept() and has_second_core()):
        yield
        return
    script = "from topicwire.service.process.warm_up import warm_up_from_the_middle; warm_up_from_the_middle()"
    # In a session of its own, so that Ctrl+C is ours to handle.
    with subprocess.Popen(
        [sys.executable, "-P", "-c", script],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        start_new_session=True,
    ) as helper:
        Thread(target=helper.wait, daemon=True).start()  # Or it would stay a zombie for as long as we serve.
        try:
            yield
        finally:
            helper.kill()
