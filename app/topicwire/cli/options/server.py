"""What the commands that use a server's data share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import ValidationError
from typer import Option

from topicwire.cli.output.messages import BAD_USAGE, fail, fail_on_settings

if TYPE_CHECKING:
    from topicwire.service.config import ServerConfig

DataDir = Annotated[Path | None, Option(help="The service's data folder.", show_default="topicwire-data")]
DatabaseUrl = Annotated[str | None, Option(help="The database that the service uses.")]
RedisUrl = Annotated[str | None, Option(help="Use this Redis or Valkey, and not the embedded one.")]


def server_config(**options: Any) -> "ServerConfig":
    """An option that was not given is None, and leaves its variable or its default in force. Starts the log."""
    from pydantic_settings import SettingsError

    from topicwire.service.config import ServerConfig
    from topicwire.service.process.logs import set_up_logs

    try:
        config = ServerConfig(**{name: value for name, value in options.items() if value is not None})
    except ValidationError as error:
        fail_on_settings(error)
    except SettingsError:
        fail("TOPICWIRE_ENCODERS: expected a JSON object", BAD_USAGE)
    set_up_logs(config.log_level, config.log_format)
    return config
