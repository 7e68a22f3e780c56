"""Reading what formats 1 and 2 stored: they had the setting `granularity`, and no storylines."""

from typing import Any

from topicwire.domain.language import AUTO, language_code
from topicwire.domain.settings import StreamSettings
from topicwire.domain.tuning import TunedWeights

# By kind of effect, what an entry that lacks a field meant.
_OLD_EFFECT_FIELDS = {kind: {"keeps_storyline": False} for kind in ("Split", "Parted")}


def is_broad(values: dict[str, Any], otherwise: bool = False) -> bool:
    """Whether stored settings or weights are for broad topics. Those of format 3 do not say."""
    return values["granularity"] == "broad" if "granularity" in values else otherwise


def stored_settings(values: dict[str, Any]) -> StreamSettings:
    """Any two or three letters were taken for a language. In place of an unknown one, each document's is detected."""
    language = values.get("language", AUTO)
    known = AUTO if language == AUTO else language_code(language) or AUTO
    return StreamSettings(**_without_granularity(values) | {"language": known})


def stored_weights(values: dict[str, Any] | None) -> TunedWeights | None:
    """Weights for broad topics are of no use now."""
    return TunedWeights(**_without_granularity(values)) if values and not is_broad(values) else None


def stored_effect(kind: str, values: dict[str, Any]) -> dict[str, Any]:
    """The fields of an effect in a journal. Format 2 had one more, `in_pairs`."""
    return _OLD_EFFECT_FIELDS.get(kind, {}) | {name: value for name, value in values.items() if name != "in_pairs"}


def _without_granularity(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name != "granularity"}
