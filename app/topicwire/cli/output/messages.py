"""What commands say on standard error."""

import sys
from typing import NoReturn

import typer
from pydantic import ValidationError

from topicwire.sources.files.reader import Rejection
from topicwire.text.inert import inert

FAILURE = 1
BAD_USAGE = 2


def say(message: str) -> None:
    print(inert(message), file=sys.stderr)


def fail(message: str, status: int = FAILURE) -> NoReturn:
    for line in f"error: {message}".split("\n"):
        say(line)
    raise typer.Exit(status)


def fail_on_settings(error: ValidationError) -> NoReturn:
    """Name each bad setting and its fault, but not its value, which may be a secret."""
    faults = (
        ": ".join([*map(str, fault["loc"][:1]), fault["msg"].removeprefix("Value error, ")]) for fault in error.errors()
    )
    fail("\n".join(faults), BAD_USAGE)


class Rejections:
    """Names bad records as they are met, and fails the command at its end."""

    count = 0

    def report(self, rejection: Rejection | str) -> None:
        self.count += 1
        say(str(rejection))

    def fail_if_any(self) -> None:
        if self.count:
            fail(f"records skipped: {self.count:,}")
