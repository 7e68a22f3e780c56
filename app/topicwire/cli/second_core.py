"""Prepares documents in another process, one batch ahead of the detector. The answers are the same without it."""

import copyreg
import fcntl
import io
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, islice
from operator import attrgetter
from typing import IO, Any, cast

import numpy as np

from topicwire.cli.batches import in_batches
from topicwire.cli.output.messages import say
from topicwire.cli.second_compiler import has_second_core
from topicwire.domain.document import Document
from topicwire.text.prepared import Languages, Prepared, prepare
from topicwire.text.template import SEGMENT
from topicwire.text.terms import SENTENCE
from topicwire.text.tokens import TOKEN

_FEWEST_DOCUMENTS = 2000
# The detector prepares these itself, in about the time that the other process takes to start.
_FIRST_DOCUMENTS = 400
_BATCH = 50
# Room for a whole batch. Through a smaller pipe the processes take turns, and are then often put on one core.
_PIPE_BYTES = 1024 * 1024
_DTYPES = (TOKEN, SENTENCE, SEGMENT)
# The two that are left out play no part in preparing, and may be large or deeply nested.
_FIELDS = [name for name in Document.model_fields if name not in ("metadata", "embedding")]
_read_fields = attrgetter(*_FIELDS)

_Pair = tuple[Document, Prepared | None]


def is_worth_starting(documents: int) -> bool:
    return has_second_core() and documents >= _FEWEST_DOCUMENTS


def prepared_ahead(documents: Iterable[Document], languages: Callable[[], Languages]) -> Iterator[_Pair]:
    """Each document, prepared unless that is left to the caller. `languages` gives the stream's present ones."""
    rest = iter(documents)
    # Those that have been read and not yet given to the caller.
    ready, sent = list(_unprepared(islice(rest, _FIRST_DOCUMENTS))), list[Document]()
    try:
        with _helper() as (requests, replies):
            while len(ready) > _BATCH:
                yield ready.pop(0)
            for sent in in_batches(rest, _BATCH):
                pickle.dump(([_read_fields(document) for document in sent], languages()), requests)
                requests.flush()
                while ready:
                    yield ready.pop(0)
                pairs = zip(sent, pickle.load(replies), strict=True)
                ready, sent = [(document, prepared._replace(document=document)) for document, prepared in pairs], []
    except (OSError, EOFError, pickle.UnpicklingError):
        say("warning: the second process has stopped, so this one goes on alone")
    yield from ready
    yield from _unprepared(chain(sent, rest))


def _unprepared(documents: Iterable[Document]) -> Iterator[_Pair]:
    return ((document, None) for document in documents)


@contextmanager
def _helper() -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """It ends when its input does. Its replies have a pipe of their own, which nothing can print to."""
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb") as replies:
        try:
            # In a session of its own, so that Ctrl+C is ours to handle.
            helper = subprocess.Popen(
                [sys.executable, "-P", "-c", f"import {__name__} as helper; helper.serve({writing})"],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                pass_fds=[writing],
                start_new_session=True,
            )
        finally:
            os.close(writing)
        assert helper.stdin
        try:
            if sys.platform == "linux":
                for pipe in (helper.stdin, replies):
                    with suppress(PermissionError):  # The user's pipes have a limit.
                        fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
            yield helper.stdin, replies
        finally:
            helper.kill()
            helper.wait()
            with suppress(BrokenPipeError):
                helper.stdin.close()


def serve(descriptor: int) -> None:
    """The other process: it reads batches from standard input, and writes them prepared to the descriptor."""
    prepare(Document(title="Ferry runs aground"), Languages())  # Loads the kernels.
    with suppress(EOFError, pickle.UnpicklingError, BrokenPipeError), os.fdopen(descriptor, "wb") as replies:
        while True:
            batch, languages = pickle.load(sys.stdin.buffer)
            documents = (Document.model_construct(**dict(zip(_FIELDS, values, strict=True))) for values in batch)
            replies.write(_pickled([prepare(one, languages)._replace(document=cast(Any, None)) for one in documents]))
            replies.flush()


def _pickled(prepared: list[Prepared]) -> bytes:
    """A dtype is sent as its number. numba knows one by its address, and is slow with each new copy."""
    pickler = pickle.Pickler(buffer := io.BytesIO(), protocol=5)
    pickler.dispatch_table = copyreg.dispatch_table | {type(TOKEN): lambda dtype: (_dtype, (_DTYPES.index(dtype),))}
    pickler.dump(prepared)
    return buffer.getvalue()


def _dtype(number: int) -> np.dtype[Any]:
    return _DTYPES[number]
