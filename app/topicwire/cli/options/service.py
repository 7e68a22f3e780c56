"""How commands reach a service. A command under `@calls_service` has these options, and an argument `target`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Annotated

from typer import Option

from topicwire.cli.options.groups import option_group
from topicwire.cli.output.messages import BAD_USAGE, fail, say

if TYPE_CHECKING:
    from topicwire.client import Client, ServiceError

_option = partial(Option, rich_help_panel="Service")
_ADVICE = {
    "unreachable": "Is `topicwire serve` running there? --url names another address.",
    "unauthorized": "Give a key in TOPICWIRE_API_KEY, or with --api-key.",
}


@dataclass(frozen=True, slots=True)
class Target:
    """A stream of a service."""

    stream: str
    url: str
    api_key: str | None = field(repr=False)
    retry_seconds: float

    @contextmanager
    def connect(self) -> Iterator["Client"]:
        """A client. If the service refuses or stays away, the command ends with the reason."""
        from topicwire.client import Client, ServiceError

        try:
            client = Client(
                self.stream, url=self.url, api_key=self.api_key, retry_seconds=self.retry_seconds, on_retry=_warn
            )
        except ValueError as error:
            fail(str(error), BAD_USAGE)
        try:
            with client:
                yield client
        except ServiceError as error:
            fail(f"{error}\n{_ADVICE.get(error.code, '')}".strip())


def _warn(error: "ServiceError") -> None:
    say(f"warning: {error}. Trying again.")


_Stream = Annotated[str, _option(envvar="TOPICWIRE_STREAM", help="The stream's name.")]
_Url = Annotated[str, _option(envvar="TOPICWIRE_URL", help="The service's address.")]
_ApiKey = Annotated[str | None, _option(envvar="TOPICWIRE_API_KEY", help="If the service has keys.")]
_RetrySeconds = Annotated[float, _option(min=0, help="How long to wait out an outage.")]
_STREAM, _URL, _RETRY_SECONDS = "news", "http://127.0.0.1:8000", 60


def _target(
    stream: _Stream = _STREAM, url: _Url = _URL, api_key: _ApiKey = None, retry_seconds: _RetrySeconds = _RETRY_SECONDS
) -> Target:
    return Target(stream, url, api_key, retry_seconds)


def _server(url: _Url = _URL, api_key: _ApiKey = None, retry_seconds: _RetrySeconds = _RETRY_SECONDS) -> Target:
    return Target(_STREAM, url, api_key, retry_seconds)


calls_service = option_group("target", _target)
calls_server = option_group("target", _server)  # For a command that is about no one stream.
