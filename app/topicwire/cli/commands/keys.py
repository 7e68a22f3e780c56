"""`topicwire keys`."""

import sys
from datetime import UTC, datetime
from typing import Annotated

from typer import Argument, Option, Typer

from topicwire.cli.options.period import time_option
from topicwire.cli.options.service import Target, calls_server
from topicwire.cli.output.json_lines import write_json_line
from topicwire.cli.output.messages import say
from topicwire.domain.stream_key import KeyAccess, StreamKey
from topicwire.text.inert import inert

keys = Typer(no_args_is_help=True, help="Make and revoke keys that open only some streams.")


@keys.command("add")
@calls_server
def add_key(
    target: Target,
    name: Annotated[str, Argument(help="Who or what it is for.")],
    streams: Annotated[list[str], Argument(help="Their names. A final * stands for any ending; quote it.")],
    access: Annotated[KeyAccess, Option(help="A key that writes also reads.")] = "read",
    expires_at: Annotated[datetime | None, time_option("When it stops working, in UTC unless a zone is given.")] = None,
    channel: Annotated[list[str] | None, Option(help="A channel that it may send to. Repeat for more.")] = None,
) -> None:
    """Make a key and print it. It cannot be shown again."""
    with target.connect() as client:
        made = client.keys.add(name, streams, access=access, expires_at=expires_at, channels=channel or None)
    print(made.key)
    say(f"This key may {made.access} {', '.join(made.streams)}. `topicwire keys remove {made.id}` revokes it.")


@keys.command("list")
@calls_server
def list_keys(target: Target) -> None:
    """Show what each key opens, and until when. A pipe gets JSON Lines."""
    with target.connect() as client:
        listed = list(client.keys)
    for key in listed:
        _show(key)
    if not listed:
        say("There are no keys for streams. `topicwire keys add NAME STREAM` makes one.")


@keys.command("remove")
@calls_server
def remove_key(target: Target, id: Annotated[str, Argument(help="As `list` shows it.")]) -> None:
    """Revoke a key, end its subscriptions, and pause its webhooks, schedules and feeds."""
    with target.connect() as client:
        client.keys.delete(id)
    say("The key is revoked, and any webhooks, schedules and feeds that it added are paused.")


def _show(key: StreamKey) -> None:
    if not sys.stdout.isatty():
        write_json_line(key)
        return
    word = "expired" if key.is_expired(datetime.now(UTC)) else "until"
    end = f"{word} {key.expires_at:%Y-%m-%d %H:%M} UTC" if key.expires_at else "no expiry"
    channels = f"; sends to {', '.join(key.channels)}" if key.channels else ""
    print(inert(f"{key.id}  {key.access:5}  {end:28}  {key.name}: {', '.join(key.streams)}{channels}"))
