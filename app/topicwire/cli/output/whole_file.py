"""A file that a command writes."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from topicwire.cli.output.messages import BAD_USAGE, fail


@contextmanager
def whole_file(path: Path, is_private: bool = False) -> Iterator[BinaryIO]:
    """It gets its name only when it is complete and on disk, so a failure leaves an earlier file as it was."""
    if path.exists() and not path.is_file():
        fail(f"{path} is not a regular file", BAD_USAGE)
    path = path.resolve()
    draft = path.with_name(f"{path.name}.{os.getpid()}.part")
    try:
        try:
            draft.touch(0o600 if is_private else 0o666, exist_ok=False)
            with draft.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        fail(f"cannot write {path}: {error.strerror}")
