"""Changing a stream's settings."""

from collections.abc import Mapping

from pydantic import ValidationError

from topicwire.domain.settings import FIXED_ONCE_THERE_IS_DATA, StreamSettings
from topicwire.service.errors import InvalidSettings, SettingIsFixed
from topicwire.service.replica import Transaction


def change_settings(changes: Mapping[str, object], transaction: Transaction) -> bool:
    """Change the settings named and no others. True if that creates the stream."""
    old = transaction.engine.state.settings
    new = _validated({**old.model_dump(), **changes})
    for field in FIXED_ONCE_THERE_IS_DATA if transaction.has_documents else ():
        if getattr(new, field) != getattr(old, field):
            raise SettingIsFixed(field)
    if new != old:
        transaction.configure(new)
    return transaction.creates_stream


def _validated(values: Mapping[str, object]) -> StreamSettings:
    try:
        # Strict, or `true` would pass for a window of one day.
        return StreamSettings.model_validate(values, strict=True)
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"])) or None
        cause = "no such setting" if first["type"] == "extra_forbidden" else first["msg"]
        raise InvalidSettings(field, cause.removeprefix("Value error, ")) from None
