"""`topicwire restore`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from topicwire.cli.messages import fail, say
from topicwire.cli.server_setup import DatabaseUrl, DataDir, RedisUrl, server_config


def restore(
    path: Annotated[Path, Argument(exists=True, dir_okay=False, help="A file that `backup` wrote.")],
    data_dir: DataDir = None,
    redis_url: RedisUrl = None,
    database_url: DatabaseUrl = None,
) -> None:
    """Load a backup into a data folder or a Redis that has no streams. Start the service afterwards."""
    from topicwire.service import backups
    from topicwire.service.errors import ArchiveUnavailable, StoreError

    config = server_config(
        data_dir=data_dir, redis_url=redis_url, database_url=database_url, allow_unauthenticated=True
    )
    try:
        count = backups.restore(config, path)
    except (StoreError, ArchiveUnavailable, OSError) as error:
        fail(str(error))
    say(f"Streams restored: {count:,}.")
