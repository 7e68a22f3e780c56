"""The stream settings of a run with no server. A command under `@tunes_detector` has them, and an argument `chosen`."""

from typing import Annotated, Any

from pydantic import ValidationError
from typer import Option

from topicwire.cli.options.groups import option_group
from topicwire.cli.options.setting_defaults import DEFAULT, help_for
from topicwire.cli.output.messages import fail_on_settings
from topicwire.domain.settings import FallbackName, StreamSettings


def with_model(chosen: StreamSettings, model: str) -> StreamSettings:
    return _validated(dict(chosen) | {"model": model})


def _validated(settings: dict[str, Any]) -> StreamSettings:
    try:
        return StreamSettings(**settings)
    except ValidationError as error:
        fail_on_settings(error)


def _settings(
    recluster: Annotated[bool, Option(help=help_for("recluster"))] = DEFAULT.recluster,
    fallback: Annotated[FallbackName, Option(help=help_for("fallback"))] = DEFAULT.fallback,
    threshold: Annotated[float | None, Option(help=help_for("threshold"))] = DEFAULT.threshold,
    language: Annotated[str, Option(help=help_for("language"))] = DEFAULT.language,
    timezone: Annotated[str, Option(help=help_for("timezone"))] = DEFAULT.timezone,
    encoder: Annotated[
        str, Option(help="Match by meaning too: `multilingual`, `given`, or any model's name or folder.")
    ] = DEFAULT.encoder,
    window_days: Annotated[int, Option(help=help_for("window_days"))] = DEFAULT.window_days,
) -> StreamSettings:
    return _validated(dict(locals()))


tunes_detector = option_group("chosen", _settings)
