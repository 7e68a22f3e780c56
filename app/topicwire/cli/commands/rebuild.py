"""`topicwire rebuild`."""

import asyncio
import json
from typing import Annotated

from typer import Argument, Option

from topicwire.cli.options.server import DatabaseUrl, DataDir, RedisUrl, server_config
from topicwire.cli.output.messages import fail, say


def rebuild(
    streams: Annotated[list[str] | None, Argument(help="The streams to rebuild.", show_default="all")] = None,
    data_dir: DataDir = None,
    redis_url: RedisUrl = None,
    database_url: DatabaseUrl = None,
    accept_loss: Annotated[
        bool, Option("--accept-loss", help="Go on without the documents that the database lacks.")
    ] = False,
) -> None:
    """Make streams' state in Redis again from the database, with the same ids. Prints any documents that it lacks."""
    from topicwire.service.errors import StoreError
    from topicwire.service.process.logs import set_up_logs
    from topicwire.service.process.recovery import rebuild_streams
    from topicwire.service.process.stores import running_store

    config = server_config(
        data_dir=data_dir, redis_url=redis_url, database_url=database_url, allow_unauthenticated=True
    )
    set_up_logs(config.log_level, "text")  # They show the progress.
    try:
        with running_store(config) as running:
            rebuilt = asyncio.run(
                rebuild_streams(
                    running, streams or [], accept_loss, lambda one: print(json.dumps(one._asdict()), flush=True)
                )
            )
    except StoreError as error:
        fail(str(error))
    say(f"Streams rebuilt: {len(rebuilt):,}.")
