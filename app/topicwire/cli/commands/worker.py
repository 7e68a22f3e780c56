"""`topicwire worker`."""

import asyncio
from typing import Annotated

from typer import Option

from topicwire.cli.options.server import DatabaseUrl, DataDir, server_config
from topicwire.cli.output.messages import BAD_USAGE, fail


def worker(
    redis_url: Annotated[str | None, Option(help="The Redis or Valkey that the service uses.")] = None,
    metrics_port: Annotated[
        int | None,
        Option(envvar="TOPICWIRE_METRICS_PORT", help="Serve /metrics, /healthz and /readyz here, on TOPICWIRE_HOST."),
    ] = None,
    database_url: DatabaseUrl = None,
    data_dir: DataDir = None,
) -> None:
    """Run a worker alone: nights, jobs, feeds, webhooks and upkeep. Every option is also a TOPICWIRE_* variable."""
    # A worker that opens no port needs no keys, even if TOPICWIRE_HOST is a public address.
    listening = {"allow_unauthenticated": True} if metrics_port is None else {"port": metrics_port}
    config = server_config(
        redis_url=redis_url, database_url=database_url, data_dir=data_dir, no_worker=False, **listening
    )
    if config.redis_url is None:
        fail("a worker needs the service's Redis: give --redis-url or set TOPICWIRE_REDIS_URL", BAD_USAGE)

    from topicwire.api.server import serve_worker
    from topicwire.encoders.encoder import UnusableEncoder
    from topicwire.service.errors import UnusableStore
    from topicwire.worker.runner import work_alone

    if metrics_port is not None:
        return serve_worker(config)
    try:
        asyncio.run(work_alone(config))
    except (UnusableStore, UnusableEncoder) as error:
        fail(str(error))
