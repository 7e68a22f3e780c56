"""`topicwire webhooks`."""

import sys
from datetime import datetime
from typing import Annotated

from typer import Argument, Option, Typer

from topicwire.cli.options.period import time_option
from topicwire.cli.options.service import Target, calls_service
from topicwire.cli.output.json_lines import write_json_line
from topicwire.cli.output.messages import BAD_USAGE, fail, say
from topicwire.domain.webhook import Webhook, WebhookFormat
from topicwire.text.inert import inert

webhooks = Typer(no_args_is_help=True, help="Send a stream's news to a channel, a chat or a program.")

_Id = Annotated[str, Argument(help="As `list` shows it.")]
_Address = Annotated[str, Argument(help="The receiver's URL.", show_default=False)]
_Channel = Annotated[str | None, Option(help="In place of an address: a name from `topicwire channels`.")]


@webhooks.command("add")
@calls_service
def add_webhook(
    target: Target,
    address: _Address = "",
    channel: _Channel = None,
    format: Annotated[WebhookFormat, Option(help="For an address. text is Slack's form.")] = "event",
    watch: Annotated[str | None, Option(help="Only the alerts of the watch with this id.")] = None,
    type: Annotated[list[str] | None, Option(help="An event type to send. Repeat for more.")] = None,
    min_sources: Annotated[int | None, Option(min=1, help="Tell of a story when it has so many sources.")] = None,
    follow_ups: Annotated[bool, Option(help="Tell of new turns in a storyline.")] = True,
) -> None:
    """Add a webhook. A channel or a chat gets confirmed stories and alerts from now on."""
    with target.connect() as client:
        webhook = client.webhooks.add(
            address,
            channel=channel,
            format=format,
            watch_id=watch,
            types=type or (),
            min_sources=min_sources,
            follow_ups=follow_ups,
        )
    _show(webhook)
    if not webhook.is_chat and sys.stdout.isatty():
        print(f"Its secret, which is shown only now: {webhook.secret}")
    say(f"Saved. `topicwire webhooks test --stream {target.stream} {webhook.id}` sends it a test.")


@webhooks.command("list")
@calls_service
def list_webhooks(target: Target) -> None:
    """Show each webhook, and how it fares. A pipe gets JSON Lines."""
    with target.connect() as client:
        listed = list(client.webhooks)
    for webhook in listed:
        _show(webhook)
    if not listed:
        say(f"{target.stream!r} has no webhooks. `topicwire webhooks add` adds one.")


@webhooks.command("test")
@calls_service
def ping_webhook(target: Target, id: _Id) -> None:
    """Send a test now."""
    with target.connect() as client:
        if error := client.webhooks.ping(id).error:
            fail(f"The test failed: {error}")
    say("The test was delivered.")


@webhooks.command("mend")
@calls_service
def mend_webhook(target: Target, id: _Id, address: _Address = "", channel: _Channel = None) -> None:
    """Resume a webhook, at a new address if you give one. It is sent what it has missed."""
    changes = {name: value for name, value in {"url": address, "channel": channel}.items() if value}
    with target.connect() as client:
        _show(client.webhooks.change(id, enabled=True, **changes))


@webhooks.command("replay")
@calls_service
def replay_webhook(
    target: Target,
    id: _Id,
    since: Annotated[datetime | None, time_option("All events from this time on, such as 2026-03-02T08:00.")] = None,
    event: Annotated[list[str] | None, Option(help="The event with this id. Repeat for more.")] = None,
) -> None:
    """Send past events again, also those that arrived. For only the missed ones, use `mend`."""
    if bool(since) == bool(event):
        fail("give either --since or --event", BAD_USAGE)
    with target.connect() as client:
        _show(client.webhooks.replay(id, since=since, event_ids=event or None))


@webhooks.command("remove")
@calls_service
def remove_webhook(target: Target, id: _Id) -> None:
    """Delete a webhook."""
    with target.connect() as client:
        client.webhooks.delete(id)
    say(f"Removed from {target.stream!r}.")


def _show(webhook: Webhook) -> None:
    if not sys.stdout.isatty():
        write_json_line(webhook)
        return
    print(inert(f"{webhook.id}  {webhook.channel or webhook.url} ({webhook.status.replace('_', ' ')})"))
    for note in (webhook.last_error if webhook.status in ("failing", "paused") else None, webhook.notice):
        if note:
            print(f"    {inert(note)}")
    sys.stdout.flush()
