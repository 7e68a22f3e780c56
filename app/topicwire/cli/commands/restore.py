"""`topicwire restore`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from topicwire.cli.options.server import DatabaseUrl, DataDir, RedisUrl, server_config
from topicwire.cli.output.messages import fail, say

_TO_REDO = """What was done after the backup is undone. Do it again:
- Post the newer documents.
- Delete the documents, streams, feeds, watches and webhooks that were deleted, and replace any leaked webhook secret.
- Repeat changes to settings, and editors' corrections."""


def restore(
    path: Annotated[Path, Argument(exists=True, dir_okay=False, help="A file that `backup` wrote.")],
    data_dir: DataDir = None,
    redis_url: RedisUrl = None,
    database_url: DatabaseUrl = None,
    with_keys: Annotated[
        bool, Option("--with-keys", help="Keep the backup's keys for streams valid, even those revoked since.")
    ] = False,
) -> None:
    """Load a backup into a data folder, or a Redis and a database, with no streams. Start the service afterwards."""
    from topicwire.service.errors import StoreError
    from topicwire.service.process import backups
    from topicwire.service.process.logs import set_up_logs

    config = server_config(
        data_dir=data_dir, redis_url=redis_url, database_url=database_url, allow_unauthenticated=True
    )
    set_up_logs(config.log_level, "text")  # They show the progress of a migration or a rebuild.
    try:
        restored = backups.restore(config, path, with_keys)
    except (StoreError, OSError) as error:
        fail(str(error))
    say(f"Streams restored: {restored.streams:,}.")
    if restored.expired_keys:
        say(
            f"Keys restored as expired, since they may have been revoked: {restored.expired_keys:,}. Their webhooks, "
            "schedules and feeds are paused. Make new keys, or restore into an empty place with --with-keys."
        )
    for line in _TO_REDO.splitlines():
        say(line)
    if with_keys:
        say("- Revoke the keys that were revoked: they work again. `topicwire keys list` shows them.")
