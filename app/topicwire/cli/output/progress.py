"""A progress bar, for people only."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")


def with_progress(items: Iterable[Item], description: str, total: int | None = None) -> Iterable[Item]:
    """The items, counted off on standard error if that is a terminal. Items without a length need a `total`."""
    if not sys.stderr.isatty():
        return items
    return _tracked(items, description, total)


def _tracked(items: Iterable[Item], description: str, total: int | None) -> Iterable[Item]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        yield from progress.track(items, total, description=description)


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[float], None] | None]:
    """A function that takes the fraction done, if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        task = progress.add_task(description, total=1)
        yield lambda done: progress.update(task, completed=done)
