"""Changing a stream's settings."""

from collections.abc import Mapping

from pydantic import ValidationError

from topicwire.domain.language import language_code
from topicwire.domain.settings import FIXED_ONCE_THERE_IS_DATA, StreamSettings
from topicwire.service.errors import InvalidSettings, SettingIsFixed
from topicwire.service.writing.transaction import Transaction


def change_settings(changes: Mapping[str, object], transaction: Transaction) -> bool:
    """Change the settings named and no others. True if that creates the stream."""
    old = transaction.engine.state.settings
    new = _validated({**old.model_dump(), **changes})
    # An older release may have read the documents in a language such as `zz`. No terms of theirs are worth keeping.
    free = () if language_code(transaction.engine.state.usual_language) else ("language",)
    for field in FIXED_ONCE_THERE_IS_DATA if transaction.has_documents else ():
        if getattr(new, field) != getattr(old, field) and field not in free:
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
