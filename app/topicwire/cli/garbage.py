"""Python's search for garbage, which finds little here: documents and topics live long and form no cycles."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager


def collect_seldom() -> None:
    """By default, searching took 6% of the detector's time."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)  # Skips the search at exit.


@contextmanager
def kept_to_the_end() -> Iterator[None]:
    """What exists at the end of this block is never searched. It is still freed once nothing refers to it."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
