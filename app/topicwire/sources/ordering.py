"""The order in which a file or a batch is processed, and the dated document that an undated one follows."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from time import monotonic

from topicwire.domain.document import Document

# A pipe that falls silent for longer has ended one batch, and begins another.
PIPE_PAUSE_SECONDS = 2.0


def time_order(documents: Sequence[Document], *, may_be_newest_first: bool = True) -> list[int]:
    """Indices of the documents, oldest first.

    A newest-first list is reversed before the stable sort, so that documents of one instant (often a whole day)
    come as they would in an oldest-first list. An undated document stays behind the dated one that precedes it.
    Those that none precedes follow the oldest: in front they would start an archive's clock at the present, for good.
    """
    order = list(range(len(documents)))
    times = [document.published_at.timestamp() if document.published_at else None for document in documents]
    if may_be_newest_first and _is_newest_first([time for time in times if time is not None]):
        order.reverse()
    return sorted(order, key=_with_gaps_filled(times, order).__getitem__)


def with_last_dated(
    documents: Iterable[Document], *, is_pipe: bool = False
) -> Iterator[tuple[Document, Document | None]]:
    """Each document, and the last one up to it in its batch or file that has a date and has not been replaced."""
    dated, asked_at = None, monotonic()
    for document in documents:
        if document.published_at:
            dated = document
        elif (is_pipe and monotonic() - asked_at > PIPE_PAUSE_SECONDS) or (dated and dated.id == document.id):
            dated = None
        yield document, dated
        asked_at = monotonic()


def _is_newest_first(times: Sequence[float]) -> bool:
    """Neighbours vote, so that a few wrong dates cannot turn a list round."""
    return sum((earlier > later) - (earlier < later) for earlier, later in pairwise(times)) > 0


def _with_gaps_filled(times: Sequence[float | None], order: Sequence[int]) -> dict[int, tuple[float, bool]]:
    filled = {}
    previous = (min((time for time in times if time is not None), default=0.0), True)
    for index in order:
        time = times[index]
        previous = filled[index] = previous if time is None else (time, False)
    return filled
