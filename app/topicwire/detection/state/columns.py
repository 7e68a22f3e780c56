"""The arrays of a stream that kernels read, as one value.

A call into compiled code costs a few microseconds, which is more than many of the steps that it runs. So the steps of
a judgement are one kernel, which gets the whole stream in this form.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from topicwire.detection.state.arrays import Places, Records, scratch_places
from topicwire.detection.state.stream import StreamState
from topicwire.detection.state.traits import RUN_HASHES
from topicwire.detection.state.window import Window


class Columns(NamedTuple):
    """It is good until the stream or the window changes, and only in the thread that made it."""

    # Of the vocabulary. `recent` is its recent documents.
    statistics: Records
    documents: float
    recent: float
    hour: int
    # Of the window.
    rows: Records
    entries: Records
    traits: Records
    newest: NDArray[np.int32]
    totals: Records
    # Of the index.
    lists: Records
    postings: Records
    # Zeros to work in: one for each row, and for each term with `RUN_HASHES` more after them.
    places: Places


def columns_of(state: StreamState, window: Window) -> Columns:
    """`window` is the stream's own, or a draft of it."""
    vocabulary, index, hour = state.vocabulary, state.index, state.clock.hours
    statistics = vocabulary.statistics
    return Columns(
        statistics.array,
        vocabulary.documents,
        vocabulary.recent_documents_at(hour),
        hour,
        window.rows.array,
        window.entries.array,
        window.traits.array,
        window.newest,
        window.totals,
        index.lists.array,
        index.postings.array,
        scratch_places(max(statistics.count + RUN_HASHES, window.rows.count)),
    )
