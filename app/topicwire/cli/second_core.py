"""Prepares documents in another process, one batch ahead of the detector. The answers are the same without it."""

import copyreg
import io
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, cast

import numpy as np

from topicwire.cli.batches import in_batches
from topicwire.cli.messages import say
from topicwire.domain.document import Document
from topicwire.text.prepared import Languages, Prepared, prepare
from topicwire.text.template import SEGMENT
from topicwire.text.terms import SENTENCE
from topicwire.text.tokens import TOKEN

_FEWEST_DOCUMENTS = 2000
# The detector prepares these itself, in about the time that the other process takes to start.
_FIRST_DOCUMENTS = 400
_BATCH = 100
_LAYOUTS = (TOKEN, SENTENCE, SEGMENT)


def is_worth_starting(documents: int) -> bool:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return cores > 1 and documents >= _FEWEST_DOCUMENTS


def prepared_ahead(
    documents: Iterable[Document], languages: Callable[[], Languages]
) -> Iterator[tuple[Document, Prepared | None]]:
    """Each document, prepared unless that is left to the caller. `languages` gives the stream's present ones."""
    rest = iter(documents)
    # In a session of its own, so that Ctrl+C is ours to handle. It ends when its input does.
    helper = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__], stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
    )
    assert helper.stdin and helper.stdout
    ready: list[tuple[Document, Prepared | None]] = [(document, None) for document in islice(rest, _FIRST_DOCUMENTS)]
    try:
        yield from ready[:-_BATCH]
        ready = ready[-_BATCH:]
        for batch in in_batches(rest, _BATCH):
            with suppress(BrokenPipeError):
                pickle.dump((batch, languages()), helper.stdin)
                helper.stdin.flush()
            yield from ready
            try:
                prepared = pickle.load(helper.stdout)
            except (EOFError, pickle.UnpicklingError):
                say("warning: the second process has stopped, so this one goes on alone")
                ready = [(document, None) for document in batch]
                break
            ready = [(document, one._replace(document=document)) for document, one in zip(batch, prepared, strict=True)]
        yield from ready
        yield from ((document, None) for document in rest)
    finally:
        helper.kill()
        with suppress(BrokenPipeError), helper:
            pass


def _serve() -> None:
    prepare(Document(title="Ferry runs aground"), Languages())  # Loads the kernels.
    with suppress(EOFError, pickle.UnpicklingError, BrokenPipeError):
        while True:
            batch, languages = pickle.load(sys.stdin.buffer)
            prepared = [prepare(document, languages)._replace(document=cast(Document, None)) for document in batch]
            sys.stdout.buffer.write(_pickled(prepared))
            sys.stdout.buffer.flush()


def _pickled(prepared: list[Prepared]) -> bytes:
    """Layouts go by number. numba knows a layout by its address, and would study and keep each copy."""
    pickler = pickle.Pickler(buffer := io.BytesIO(), protocol=5)
    pickler.dispatch_table = copyreg.dispatch_table | {type(TOKEN): lambda dtype: (_layout, (_LAYOUTS.index(dtype),))}
    pickler.dump(prepared)
    return buffer.getvalue()


def _layout(number: int) -> np.dtype[Any]:
    return _LAYOUTS[number]


if __name__ == "__main__":
    # Imported under its own name, which is how the other process will look up `_layout`.
    from topicwire.cli import second_core

    second_core._serve()
    os._exit(0)  # What it could not write must not be tried again at exit.
