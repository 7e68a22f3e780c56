"""A stream's state as bytes: NumPy's archive of arrays, one of them JSON. Never a pickle."""

import io
import zipfile
from dataclasses import fields
from operator import attrgetter
from typing import Any

import numpy as np
import orjson
from numpy.lib.recfunctions import require_fields
from pydantic import TypeAdapter

from topicwire.detection.state.arrays import KeyTable
from topicwire.detection.state.bursts import Day
from topicwire.detection.state.clock import StreamClock
from topicwire.detection.state.embeddings import Embeddings
from topicwire.detection.state.outlets import Outlets
from topicwire.detection.state.stream import StreamState
from topicwire.detection.state.topics import Member, TopicState
from topicwire.detection.state.traits import NO_TRAITS, TRAITS, traits_of
from topicwire.detection.state.vectors import ENTRY
from topicwire.detection.state.vocabulary import SHARE_UNIT, STATISTICS
from topicwire.detection.state.window import ROW
from topicwire.domain.old_formats import is_broad, stored_settings, stored_weights

FORMAT_VERSION = 3

_LAYOUTS = {"statistics": STATISTICS, "rows": ROW, "entries": ENTRY}
_EMBEDDINGS = "embeddings_"
_TOPIC = TypeAdapter(TopicState)
_member_values = attrgetter(*(field.name for field in fields(Member)))


def save_state(state: StreamState) -> bytes:
    keys, rows = state.fingerprints.items()
    order = np.argsort(keys)
    arrays: dict[str, Any] = {
        "version": np.array(FORMAT_VERSION),
        "details": np.frombuffer(orjson.dumps(_details(state), option=orjson.OPT_NON_STR_KEYS), np.uint8),
        "statistics": state.vocabulary.statistics.used,
        "rows": state.window.rows.used,
        "entries": state.window.entries.used,
        "fingerprints": keys[order],
        "fingerprint_rows": rows[order],
        "outlines": np.concatenate([np.zeros(0, np.int32), *state.templates.by_origin.values()]),
        **{f"uses_{day.ordinal}": day.uses for day in state.trajectories.days},
    }
    if state.embeddings:
        parts = state.embeddings.as_arrays(state.window.rows.count)
        arrays |= {_EMBEDDINGS + name: array for name, array in parts.items()}
    buffer = io.BytesIO()
    np.savez(buffer, **arrays)
    return buffer.getvalue()


def load_state(data: bytes) -> StreamState:
    try:
        with np.load(io.BytesIO(data), allow_pickle=False) as archive:
            version, arrays = int(archive["version"]), dict(archive)
    except (ValueError, KeyError, EOFError, TypeError, zipfile.BadZipFile) as error:
        raise ValueError("this is not a saved detector, or it is damaged") from error
    if version > FORMAT_VERSION:
        raise ValueError(
            f"this detector was saved in format {version}; upgrade topicwire, which reads {FORMAT_VERSION}"
        )
    if version == 1:
        _upgrade_from_1(arrays)
    # Compiled loops check no bounds, so they must never meet records of another shape.
    if any(arrays[name].dtype != layout for name, layout in _LAYOUTS.items()):
        raise ValueError(f"this saved detector is damaged: its arrays are not those of format {version}")
    state = _restored(orjson.loads(arrays["details"].tobytes()), arrays)
    if version == 1:
        for row, member in enumerate(state.members):
            if member:
                state.topic_of(row).add_language(member.language)
    return state


def _upgrade_from_1(arrays: dict[str, Any]) -> None:
    # Format 1 kept the kernels' working space among the statistics.
    arrays["statistics"] = require_fields(arrays["statistics"], STATISTICS)
    # Its entries had no `share`. A term's weight in its vector is near enough, for the week that they have left.
    entries, lengths = require_fields(arrays["entries"], ENTRY), arrays["rows"]["length"]
    row_of = np.repeat(np.arange(len(lengths)), lengths)
    entries["share"] = np.rint(entries["body"] / np.bincount(row_of, entries["body"])[row_of] / SHARE_UNIT)
    arrays["entries"] = entries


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
        "forms": list(vocabulary.forms.items()),
        "documents_today": state.trajectories.documents_today,
        "days": [[day.ordinal, day.documents] for day in state.trajectories.days],
        "members": [member and _member_values(member) for member in state.members],
        "stories": list(state.topics.values()),
        "storylines": state.storylines.as_details(),
        "was_broad": state.was_broad,
        "outlets": list(state.outlets.sites.items()),
        "free_numbers": state.free_numbers,
        "last_group": state.constraints.last_number,
        "origins": [[origin, len(hashes)] for origin, hashes in state.templates.by_origin.items()],
    }


def _restored(details: dict[str, Any], arrays: dict[str, Any]) -> StreamState:
    state = StreamState(stored_settings(details["settings"]))
    state.was_broad = is_broad(details["settings"], otherwise=details.get("was_broad", False))
    state.tuned = stored_weights(details.get("tuned"))
    state.clock, state.day = StreamClock(**details["clock"]), details["day"]
    state.filed, state.reviewed, state.splits = details["progress"]
    state.id_salt = details.get("id_salt", "")
    state.usual_language, state.language_lead = details["language"]
    vocabulary = state.vocabulary
    vocabulary.restore(arrays["statistics"])
    vocabulary.documents, vocabulary.recent_documents, vocabulary.hour = details["counts"]
    vocabulary.forms = dict(details["forms"])
    state.trajectories.documents_today = details["documents_today"]
    state.trajectories.days = [Day(day, count, arrays[f"uses_{day}"]) for day, count in details["days"]]
    state.members = [values and Member(*values) for values in details["members"]]
    traits = (traits_of(member.headline, member.source) if member else NO_TRAITS for member in state.members)
    state.window.restore(arrays["rows"], arrays["entries"], np.frombuffer(b"".join(map(bytes, traits)), TRAITS))
    if parts := {name.removeprefix(_EMBEDDINGS): arrays[name] for name in arrays if name.startswith(_EMBEDDINGS)}:
        state.embeddings = Embeddings.from_arrays(parts)
    state.fingerprints = KeyTable(arrays["fingerprints"], arrays["fingerprint_rows"])
    for values in details["stories"]:
        topic = _TOPIC.validate_python(values)
        state.topics[topic.number] = state.topics_by_id[topic.id] = topic
        state.constraints.groups.update((group.number, group) for group in topic.groups)
    if "storylines" in details:
        state.storylines.restore(details["storylines"])
    state.outlets = Outlets(details.get("outlets", ()))
    state.constraints.last_number = details.get("last_group", 0)
    state.free_numbers = details["free_numbers"]
    start = 0
    for origin, length in details.get("origins", ()):
        state.templates.by_origin[origin], start = arrays["outlines"][start : start + length], start + length
    state.relink()
    return state
