"""A stream's state as named arrays, one of them JSON. Never a pickle.

The library saves them as NumPy's archive, and the service as segments in Redis. Loading copies them: topics, storylines
and members stay packed until they are used. Only the tables for finding things are made again.
"""

import io
import zipfile
from typing import Any

import numpy as np
import orjson

from topicwire.detection.old_snapshots import upgraded
from topicwire.detection.state.arrays import KeyTable
from topicwire.detection.state.bursts import Day
from topicwire.detection.state.clock import StreamClock
from topicwire.detection.state.embeddings import Embeddings
from topicwire.detection.state.outlets import Outlets
from topicwire.detection.state.stream import StreamState
from topicwire.detection.state.table import PINNED, Arrays, NamedArrays, as_pages, pages_in
from topicwire.detection.state.traits import TRAITS
from topicwire.detection.state.vectors import ENTRY
from topicwire.detection.state.vocabulary import STATISTICS
from topicwire.detection.state.window import ROW
from topicwire.domain.old_formats import stored_settings, stored_weights

FORMAT_VERSION = 3

_LAYOUTS = {"statistics": STATISTICS, "rows": ROW, "entries": ENTRY, "traits": TRAITS}
_EMBEDDINGS = "embeddings_"


def save_state(state: StreamState) -> bytes:
    arrays: dict[str, Any] = dict(arrays_of(state))
    np.savez(buffer := io.BytesIO(), **arrays)
    return buffer.getvalue()


def load_state(data: bytes) -> StreamState:
    try:
        with np.load(io.BytesIO(data), allow_pickle=False) as archive:
            arrays = dict(archive) | {"version": archive["version"]}
    except (ValueError, KeyError, EOFError, TypeError, zipfile.BadZipFile) as error:
        raise ValueError("this is not a saved detector, or it is damaged") from error
    return state_from(arrays)


def arrays_of(state: StreamState) -> NamedArrays:
    """They are made as they are asked for, and the state must not change meanwhile. Equal states give equal arrays."""
    yield "version", np.array(FORMAT_VERSION)
    yield "details", np.frombuffer(orjson.dumps(_details(state)), np.uint8)
    yield "statistics", state.vocabulary.statistics.used
    yield "rows", state.window.rows.used
    yield "entries", state.window.entries.used
    yield "traits", state.window.traits.used
    keys, rows = state.fingerprints.items()
    order = np.argsort(rows.astype(np.int64) << 32 | keys & 0xFFFFFFFF)  # By row, so that new ones come last.
    yield "fingerprints", keys[order]
    yield "fingerprint_rows", rows[order]
    yield "outlines", np.concatenate([np.zeros(0, np.int32), *state.templates.by_origin.values()])
    yield from ((f"uses_{day.ordinal}", day.uses) for day in state.trajectories.days)
    yield from as_pages("forms", state.vocabulary.forms.items())
    yield from state.members.as_arrays("members")
    yield from state.topics.as_arrays("topics")
    yield from state.storylines.as_arrays("storylines")
    if state.embeddings:
        parts = state.embeddings.as_arrays(state.window.rows.count)
        yield from ((_EMBEDDINGS + name, array) for name, array in parts.items())


def state_from(arrays: Arrays) -> StreamState:
    """It asks for each array once, so they need not all be in memory. It keeps some, which must be writable."""
    version = int(arrays["version"])
    if version > FORMAT_VERSION:
        raise ValueError(
            f"this detector was saved in format {version}; upgrade topicwire, which reads {FORMAT_VERSION}"
        )
    if version < FORMAT_VERSION:
        arrays = upgraded(arrays, version)
    details = orjson.loads(arrays["details"].tobytes())
    state = StreamState(stored_settings(details["settings"]))
    _restore_details(state, details, arrays)
    state.vocabulary.restore(_records(arrays, "statistics"))
    for page in pages_in(arrays, "forms"):
        state.vocabulary.forms.update(page)
    state.window.restore(*(_records(arrays, name) for name in ("rows", "entries", "traits")))
    if parts := {name.removeprefix(_EMBEDDINGS): arrays[name] for name in arrays if name.startswith(_EMBEDDINGS)}:
        state.embeddings = Embeddings.from_arrays(parts)
    state.fingerprints = KeyTable(arrays["fingerprints"], arrays["fingerprint_rows"])
    state.members.restore("members", arrays)
    state.topics.restore("topics", arrays)
    state.storylines.restore("storylines", arrays)
    state.constraints.groups = {group.number: group for topic in state.topics.marked(PINNED) for group in topic.groups}
    state.relink()
    return state


def _records(arrays: Arrays, name: str) -> Any:
    # Compiled loops check no bounds, so they must never meet records of another shape.
    if (records := arrays[name]).dtype != _LAYOUTS[name]:
        raise ValueError(f"this saved detector is damaged: its arrays are not those of format {FORMAT_VERSION}")
    return records


def _details(state: StreamState) -> dict[str, Any]:
    vocabulary = state.vocabulary
    return {
        "settings": state.settings.model_dump(),
        "tuned": state.tuned,
        "clock": state.clock,
        "day": state.day,
        "progress": [state.filed, state.reviewed, state.splits],
        "id_salt": state.id_salt,
        "language": [state.usual_language, state.language_lead],
        "counts": [vocabulary.documents, vocabulary.recent_documents, vocabulary.hour],
        "documents_today": state.trajectories.documents_today,
        "days": [[day.ordinal, day.documents] for day in state.trajectories.days],
        "was_broad": state.was_broad,
        "outlets": list(state.outlets.sites.items()),
        "last_group": state.constraints.last_number,
        "origins": [[origin, len(hashes)] for origin, hashes in state.templates.by_origin.items()],
    }


def _restore_details(state: StreamState, details: dict[str, Any], arrays: Arrays) -> None:
    state.was_broad, state.tuned = details["was_broad"], stored_weights(details["tuned"])
    state.clock, state.day = StreamClock(**details["clock"]), details["day"]
    state.filed, state.reviewed, state.splits = details["progress"]
    state.id_salt = details["id_salt"]
    state.usual_language, state.language_lead = details["language"]
    state.vocabulary.documents, state.vocabulary.recent_documents, state.vocabulary.hour = details["counts"]
    state.trajectories.documents_today = details["documents_today"]
    state.trajectories.days = [Day(day, count, arrays[f"uses_{day}"]) for day, count in details["days"]]
    state.outlets = Outlets(details["outlets"])
    state.constraints.last_number = details["last_group"]
    start, outlines = 0, arrays["outlines"]
    for origin, length in details["origins"]:
        state.templates.by_origin[origin], start = outlines[start : start + length], start + length
