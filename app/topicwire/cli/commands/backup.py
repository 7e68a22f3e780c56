"""`topicwire backup`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from topicwire.cli.options.server import DatabaseUrl, DataDir, RedisUrl, server_config
from topicwire.cli.output.messages import fail, say
from topicwire.cli.output.whole_file import whole_file


def backup(
    path: Annotated[Path, Argument(dir_okay=False, help="The file to write.")],
    data_dir: DataDir = None,
    redis_url: RedisUrl = None,
    database_url: DatabaseUrl = None,
) -> None:
    """Save all of a server's data, from Redis and the database. The service can go on running."""
    from topicwire.service.errors import StoreError
    from topicwire.service.process.backups import back_up

    config = server_config(
        data_dir=data_dir, redis_url=redis_url, database_url=database_url, allow_unauthenticated=True
    )
    try:
        with whole_file(path, is_private=True) as file:
            back_up(config, file, path.resolve().parent)
    except StoreError as error:
        fail(str(error))
    say(f"Wrote {path.stat().st_size:,} bytes to {path}.")
