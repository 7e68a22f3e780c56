"""Options that are stream settings take their defaults and their help from there."""

from topicwire.domain.settings import StreamSettings

DEFAULT = StreamSettings()


def help_for(setting: str) -> str:
    return StreamSettings.model_fields[setting].description or ""
