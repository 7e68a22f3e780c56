"""`topicwire channels`."""

import sys

from topicwire.cli.options.service import Target, calls_server
from topicwire.cli.output.json_lines import write_json_line
from topicwire.cli.output.messages import say


@calls_server
def channels(target: Target) -> None:
    """Show the channels that webhooks and schedules can send to. A pipe gets JSON Lines."""
    with target.connect() as client:
        listed = client.server.channels()
    for channel in listed:
        if sys.stdout.isatty():
            print(f"{channel.name}: {channel.service}")
        else:
            write_json_line(channel)
    if not listed:
        say("The server has no channels for you. The operator sets them in TOPICWIRE_CHANNELS, and names them in keys.")
