"""A still: a stream's state at one moment. A night is planned on one, and a snapshot written, while documents arrive.

Posts wait while a still is made, so it copies little: arrays that change, and the tables' lists of packed items.
The window's entries are shared, since they are only ever added to.
"""

from copy import copy, deepcopy
from typing import Any

from topicwire.detection.state.arrays import RecordArray
from topicwire.detection.state.stream import StreamState


def still_of(state: StreamState) -> StreamState:
    """It is good for `plan_night` only, since it shares what a plan does not read."""
    unread = (state.vocabulary.forms, state.fingerprints, state.templates, state.outlets, state.storylines.homes)
    return _copy(state, {id(part): part for part in unread})


def still_to_save(state: StreamState) -> StreamState:
    """It is good for saving only, since it shares what loading makes again."""
    shared = {id(part): part for part in (state.index, state.vocabulary.slots)}
    # Their values are replaced and never changed, and `deepcopy` would go through them all.
    flat = (state.vocabulary.forms, state.outlets.sites, state.storylines.homes)
    return _copy(state, shared | {id(part): copy(part) for part in flat})


def _copy(state: StreamState, copies: dict[int, Any]) -> StreamState:
    """`deepcopy` takes what it finds in `copies` as already copied."""
    copies[id(state.storylines.survivors)] = dict(state.storylines.survivors)
    copies[id(state.window.entries.array)] = state.window.entries.array
    for owner in (state.window, state.vocabulary, state.index):
        for part in vars(owner).values():
            if isinstance(part, RecordArray) and id(owner) not in copies and id(part.array) not in copies:
                copies[id(part.array)] = part.used.view("u1").copy().view(part.array.dtype)  # Without its spare room.
    return deepcopy(state, copies)
