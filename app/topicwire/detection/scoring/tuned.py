"""Tuned weights: when they apply, and how they are read from a file.

They are the last layer of the two networks that make topics. Each unit is named by a hash of all that it is made of,
so that a release with other networks cannot misread them. Those that were tuned with an encoder also have the features
of `meaning.py`.
"""

import json
from dataclasses import replace

import numpy as np
import orjson
import xxhash
from pydantic import TypeAdapter, ValidationError

from topicwire.detection.scoring.meaning import MEANING_FEATURES, SHIPPED_MEANING, MeaningWeights
from topicwire.detection.scoring.network import Network
from topicwire.detection.scoring.weights import SHIPPED_WEIGHTS, Weights
from topicwire.domain.old_formats import is_broad
from topicwire.domain.settings import StreamSettings
from topicwire.domain.tuning import TunedWeights

WEIGHTS_FORMAT = 1

# Fitted weights stay under 20.
_LARGEST_WEIGHT = 100
_MEANING_NAMES = tuple(f"meaning:{name}" for name in MEANING_FEATURES)
_TUNED = TypeAdapter(TunedWeights)


class InvalidWeights(ValueError):
    """The message is for the user."""


def named_weights(weights: Weights) -> TunedWeights:
    documents, pairs = (
        dict(zip(_unit_names(network), network.last.tolist(), strict=True))
        for network in (weights.documents, weights.pairs)
    )
    if weights.meaning is not SHIPPED_MEANING:
        meaning = weights.meaning.as_tables()
        for table, part in ((documents, "documents"), (pairs, "pairs")):
            table.update(zip(_MEANING_NAMES, meaning[part].values(), strict=True))
    return TunedWeights(WEIGHTS_FORMAT, documents, pairs)


def with_tuned(weights: Weights, tuned: TunedWeights | None, settings: StreamSettings) -> Weights:
    """The tuned weights if they suit the settings, and otherwise `weights`."""
    if tuned is None or why_unsuited(tuned, settings):
        return weights
    documents, pairs = (
        network._replace(last=np.array([table[name] for name in _unit_names(network)], np.float64))
        for network, table in ((SHIPPED_WEIGHTS.documents, tuned.documents), (SHIPPED_WEIGHTS.pairs, tuned.pairs))
    )
    return replace(weights, documents=documents, pairs=pairs, meaning=_meaning_of(tuned) or weights.meaning)


def _unit_names(network: Network) -> tuple[str, ...]:
    layers = xxhash.xxh32_hexdigest(b"".join(part.tobytes() for part in network[:-1]))
    return (*(f"{layers}:{unit}" for unit in range(len(network.last) - 1)), "constant")


def _meaning_of(tuned: TunedWeights) -> MeaningWeights | None:
    if _MEANING_NAMES[0] not in tuned.documents:
        return None
    tables = tuned.documents, tuned.pairs
    documents, pairs = (np.array([1.0, *(table[name] for name in _MEANING_NAMES)]) for table in tables)
    return SHIPPED_MEANING._replace(documents=documents, pairs=pairs)


def why_unsuited(tuned: TunedWeights, settings: StreamSettings) -> str | None:
    if settings.model != "dpm":
        return f"only the model dpm has weights, not {settings.model}"
    meaning = () if tuned.documents.keys().isdisjoint(_MEANING_NAMES) else _MEANING_NAMES
    documents, pairs = _unit_names(SHIPPED_WEIGHTS.documents) + meaning, _unit_names(SHIPPED_WEIGHTS.pairs) + meaning
    if odd := (tuned.documents.keys() ^ documents) | (tuned.pairs.keys() ^ pairs):
        return f"these weights and this release of topicwire differ in the feature {min(odd)[:64]!r}: tune again"
    return None


def weights_for(settings: StreamSettings, data: bytes) -> TunedWeights:
    """Read a weights file, which must suit the settings."""
    tuned = parse_weights(data)
    if reason := why_unsuited(tuned, settings):
        raise InvalidWeights(reason)
    return tuned


def dump_weights(tuned: TunedWeights) -> bytes:
    return orjson.dumps(tuned, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)


def parse_weights(data: bytes) -> TunedWeights:
    """Read a weights file. An editor or a shell on Windows may have saved it with a mark, or as UTF-16.

    >>> parse_weights(b'{"format": 2}')
    Traceback (most recent call last):
    topicwire.detection.scoring.tuned.InvalidWeights: these weights are in format 2: upgrade topicwire, which reads 1
    """
    try:
        values = json.loads(data)
    except (ValueError, RecursionError):
        raise InvalidWeights("these are not weights from `topicwire tune`: not valid JSON") from None
    version = values.get("format") if isinstance(values, dict) else None
    if type(version) is not int or version < 1:
        raise InvalidWeights("these are not weights from `topicwire tune`: there is no format number")
    if version > WEIGHTS_FORMAT:
        raise InvalidWeights(f"these weights are in format {version}: upgrade topicwire, which reads {WEIGHTS_FORMAT}")
    if is_broad(values):
        raise InvalidWeights("these weights were tuned for broad topics, which storylines have replaced: tune again")
    try:
        tuned = _TUNED.validate_json(json.dumps(values), strict=True)
    except ValidationError as error:
        first = error.errors()[0]
        raise InvalidWeights(f"{'.'.join(map(str, first['loc']))[:80] or 'weights'}: {first['msg']}") from None
    for name, weight in [*tuned.documents.items(), *tuned.pairs.items()]:
        if not abs(weight) <= _LARGEST_WEIGHT:
            raise InvalidWeights(f"the weight of {name[:64]!r} must be from -{_LARGEST_WEIGHT} to {_LARGEST_WEIGHT}")
    return tuned
