"""`topicwire serve`."""

import logging
import signal
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from topicwire.cli.options.server import server_config
from topicwire.cli.output.messages import fail

if TYPE_CHECKING:
    from topicwire.service.service import Service

logger = logging.getLogger(__name__)


def serve(
    host: Annotated[
        str | None, Option(help="The address to listen on. Beyond loopback it needs keys.", show_default="127.0.0.1")
    ] = None,
    port: Annotated[int | None, Option(help="The port to listen on.", show_default="8000")] = None,
    data_dir: Annotated[
        Path | None,
        Option(help="Where the embedded server and the database keep their data.", show_default="topicwire-data"),
    ] = None,
    redis_url: Annotated[str | None, Option(help="Use this Redis or Valkey, and start none.")] = None,
    database_url: Annotated[
        str | None,
        Option(
            help="Keep documents at this postgresql:// or sqlite:/// URL.", show_default="a file in the data folder"
        ),
    ] = None,
    no_worker: Annotated[bool, Option("--no-worker", help="Leave jobs to `topicwire worker`.")] = False,
    encoder: Annotated[
        str | None, Option(help="The encoder of new streams, such as `multilingual`.", show_default="none")
    ] = None,
    demo: Annotated[
        bool, Option("--demo", envvar="TOPICWIRE_DEMO", help="Fill the stream 'demo' with a week of invented news.")
    ] = False,
) -> None:
    """Run the service. Every option is also a TOPICWIRE_* variable."""
    config = server_config(
        host=host,
        port=port,
        data_dir=data_dir,
        redis_url=redis_url,
        database_url=database_url,
        no_worker=no_worker or None,
        encoder=encoder,
    )
    _unwind_on_signals()

    from topicwire.api import server
    from topicwire.service.errors import UnusableStore
    from topicwire.service.process.stores import with_store

    try:
        with ExitStack() as stack:  # It holds the embedded server, and is closed even by a stop that does not unwind.
            server.serve(stack.enter_context(with_store(config)), partial(_welcome, demo), stack.close)
    except UnusableStore as error:
        fail(str(error))


async def _welcome(demo: bool, service: "Service") -> None:
    from topicwire.cli.demo import replay_demo

    try:
        if demo:  # First, so that whoever opens the address finds it there.
            await replay_demo(service)
    finally:
        logger.info("The dashboard is at %s", _address(service.config.host, service.config.port))


def _address(host: str, port: int) -> str:
    """One that a browser on this machine can open.

    >>> _address("0.0.0.0", 8000), _address("::1", 80)
    ('http://localhost:8000', 'http://[::1]:80')
    """
    name = "localhost" if host in ("", "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return f"http://{name}:{port}"


def _unwind_on_signals() -> None:
    """Left to their defaults, these signals would end the process at once and leave the embedded server running."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # as under nohup
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))
