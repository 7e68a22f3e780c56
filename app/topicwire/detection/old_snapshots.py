"""Snapshots of formats 1 and 2, turned into today's. They had topics, members and forms in their JSON.

This is not in `migrations/`, because `Detector.load` needs it and has no store to migrate.
"""

from typing import Any

import msgspec
import numpy as np
import orjson
from numpy.lib.recfunctions import require_fields

from topicwire.detection.state.members import Member, Members
from topicwire.detection.state.storylines import Storylines
from topicwire.detection.state.table import Arrays, as_pages
from topicwire.detection.state.topics import Topics, TopicState
from topicwire.detection.state.traits import NO_TRAITS, TRAITS, traits_of
from topicwire.detection.state.vectors import ENTRY
from topicwire.detection.state.vocabulary import SHARE_UNIT, STATISTICS
from topicwire.domain.old_formats import is_broad

_TOPIC_TYPES = {field.name: field.type for field in msgspec.structs.fields(TopicState)}
_LATER_DETAILS: dict[str, Any] = {"tuned": None, "id_salt": "", "outlets": [], "last_group": 0, "origins": []}


def upgraded(old: Arrays, version: int) -> Arrays:
    arrays = {"outlines": np.zeros(0, np.int32), **old}
    details = _LATER_DETAILS | orjson.loads(arrays["details"].tobytes())
    details["was_broad"] = is_broad(details["settings"], otherwise=details.get("was_broad", False))
    members, topics = Members(), Topics()
    for values in details.pop("members"):
        members.append(values and Member(*values))
    topics.fill({topic.number: topic for topic in map(_topic, details.pop("stories"))}, details["free_numbers"])
    if version == 1:
        _upgrade_from_1(arrays)
        for member, number in zip(members, arrays["rows"]["topic"].tolist(), strict=True):
            if member:
                topics[number].add_language(member.language)
    traits = (traits_of(member.headline, member.source) if member else NO_TRAITS for member in members)
    arrays["traits"] = np.frombuffer(b"".join(map(bytes, traits)), TRAITS)
    arrays.update(as_pages("forms", details.pop("forms")))
    arrays.update(members.as_arrays("members"))
    arrays.update(topics.as_arrays("topics"))
    arrays.update(Storylines(topics).as_arrays("storylines"))
    return arrays | {"details": np.frombuffer(orjson.dumps(details), np.uint8)}


def _topic(values: dict[str, Any]) -> TopicState:
    known = values.keys() & _TOPIC_TYPES
    return TopicState(**{name: msgspec.convert(values[name], _TOPIC_TYPES[name], str_keys=True) for name in known})


def _upgrade_from_1(arrays: dict[str, Any]) -> None:
    # Format 1 kept the kernels' working space among the statistics.
    arrays["statistics"] = require_fields(arrays["statistics"], STATISTICS)
    # Its entries had no `share`. A term's weight in its vector is near enough, for the week that they have left.
    entries, lengths = require_fields(arrays["entries"], ENTRY), arrays["rows"]["length"]
    row_of = np.repeat(np.arange(len(lengths)), lengths)
    entries["share"] = np.rint(entries["body"] / np.bincount(row_of, entries["body"])[row_of] / SHARE_UNIT)
    arrays["entries"] = entries
