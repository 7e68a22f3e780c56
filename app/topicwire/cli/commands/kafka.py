"""`topicwire kafka`."""

import re
import signal
from importlib.util import find_spec
from pathlib import Path
from threading import Event
from typing import Annotated

from typer import BadParameter, Option

from topicwire.cli.options.service import Target, calls_service
from topicwire.cli.output.messages import BAD_USAGE, fail, say
from topicwire.domain.extras import how_to_install
from topicwire.domain.settings import STREAM_NAME_PATTERN

_TOPIC = "TOPIC"
_Brokers = Annotated[str, Option(metavar="HOST:PORT,…", envvar="TOPICWIRE_KAFKA_BROKERS", help="Kafka's addresses.")]
_Consume = Annotated[list[str] | None, Option(metavar=_TOPIC, help="Read JSON documents here. Repeat for more.")]
_Produce = Annotated[str | None, Option(metavar=_TOPIC, help="Write each document's assignment here.")]
_Events = Annotated[str | None, Option(metavar=_TOPIC, help="Write events here.")]
_DeadLetters = Annotated[
    str | None, Option(metavar=_TOPIC, help="Write bad messages here.", show_default="the consumed topic + .dead")
]
_Group = Annotated[str | None, Option(help="Bridges of one group share the work.", show_default="topicwire.STREAM")]
_EventsOf = Annotated[
    list[str] | None, Option(metavar="STREAM", help="Also write this stream's events. Repeat for more.")
]
_Types = Annotated[list[str] | None, Option(help="Only these events.", show_default="as for `watch`")]
_Replace = Annotated[bool, Option("--replace", help="Overwrite what is stored under an id, as `ingest` can.")]
_UntilEnd = Annotated[bool, Option("--until-end", help="Stop when there is nothing more to read.")]
_Properties = Annotated[
    list[str] | None, Option("--property", "-X", metavar="NAME=VALUE", help="A setting of librdkafka. Repeat for more.")
]
_PropertiesFile = Annotated[
    Path | None, Option(exists=True, dir_okay=False, help="Such settings, one a line. Keep passwords here.")
]


@calls_service
def kafka(
    target: Target,
    brokers: _Brokers,
    consume: _Consume = None,
    produce: _Produce = None,
    events: _Events = None,
    dead_letters: _DeadLetters = None,
    group: _Group = None,
    events_of: _EventsOf = None,
    types: _Types = None,
    replace: _Replace = False,
    until_end: _UntilEnd = False,
    properties: _Properties = None,
    properties_file: _PropertiesFile = None,
) -> None:
    """Post the documents of Kafka topics to a running service, and write assignments and events to other topics."""
    if not find_spec("confluent_kafka"):
        fail(f"this command needs the extra `kafka`: {how_to_install('kafka')}")
    from topicwire.client import Client
    from topicwire.kafka.bridge import Bridge
    from topicwire.kafka.cluster import BridgeError, Cluster

    consume, streams = consume or [], list(dict.fromkeys([target.stream, *(events_of or ())]))
    dead_letters = (dead_letters or f"{consume[0]}.dead") if consume else ""
    _check(consume, produce, dead_letters, events, streams)
    lines = properties_file.read_text(errors="replace").splitlines() if properties_file else []
    bridge = Bridge(
        cluster=Cluster(brokers, say, _properties_in([*lines, *(properties or ())])),
        connect=lambda stream: Client(stream, url=target.url, api_key=target.api_key, retry_seconds=0),
        group=group or f"topicwire.{target.stream}",
        stream=target.stream,
        consume=consume,
        produce=produce,
        dead_letters=dead_letters,
        events=events,
        events_of=streams,
        types=types or [],
        replace=replace,
        until_end=until_end,
    )
    with target.connect() as client:
        next(client.server.streams(), None)  # A wrong address or key ends the command now.
        try:
            counts = bridge.run(_stop_on_signals(), target.retry_seconds)
        except BridgeError as error:
            fail(str(error))
    outcomes = ", ".join(f"{counts[name]:,} {name}" for name in ("created", "updated", "unchanged", "dead letters"))
    say(f"Messages: {counts.total():,}. Outcomes: {outcomes}.")


def _check(consume: list[str], produce: str | None, dead_letters: str, events: str | None, streams: list[str]) -> None:
    from topicwire.kafka.events import MOST_STREAMS

    if not consume and (produce or not events):
        fail("name a topic to read with --consume, or give only --events", BAD_USAGE)
    for topic in filter(None, (*consume, produce, dead_letters, events)):
        if not re.fullmatch(r"[\w.-]{1,249}", topic, re.ASCII):
            fail(f"{topic!r} is no name for a Kafka topic: use letters, digits, '.', '_' and '-'", BAD_USAGE)
    if looped := {produce, dead_letters, events}.intersection(consume):
        fail(f"the bridge would read what it writes to {looped.pop()!r}: name another topic", BAD_USAGE)
    if len(streams) > MOST_STREAMS or not all(re.fullmatch(STREAM_NAME_PATTERN, name) for name in streams[1:]):
        raise BadParameter(f"expected the names of at most {MOST_STREAMS - 1} streams", param_hint="--events-of")


def _properties_in(lines: list[str]) -> dict[str, str]:
    from topicwire.kafka.cluster import FIXED_PROPERTIES

    parts = [line.partition("=") for line in map(str.strip, lines) if line and not line.startswith("#")]
    if not all(sign for _, sign, _ in parts):  # The line is not shown, since it may be a password.
        fail("write each of Kafka's properties as NAME=VALUE", BAD_USAGE)
    properties = {name.strip(): value.strip() for name, _, value in parts}
    if fixed := FIXED_PROPERTIES & properties.keys():
        fail(f"the bridge sets {min(fixed)} itself: remove it from Kafka's properties", BAD_USAGE)
    return properties


def _stop_on_signals() -> Event:
    """The first signal lets the batch in hand be finished and committed. A second ends the process."""
    stop = Event()

    def ask_to_stop(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        stop.set()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, ask_to_stop)
    return stop
