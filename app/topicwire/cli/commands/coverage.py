"""`topicwire coverage`."""

import sys
from collections.abc import Iterator
from datetime import datetime
from typing import Annotated
from zoneinfo import ZoneInfo

from typer import Argument, Option

from topicwire.cli.options.period import time_option
from topicwire.cli.options.service import Target, calls_service
from topicwire.cli.output.json_lines import write_json_line
from topicwire.cli.output.messages import say
from topicwire.domain.coverage import CoverageInterval, CoverageItem
from topicwire.domain.search import MatchRule
from topicwire.text.inert import inert

_LONGEST_BAR = 40
_OUTLETS = 5


@calls_service
def coverage(
    target: Target,
    queries: Annotated[list[str], Argument(help="The queries to compare. Put one of several words in quotes.")],
    since: Annotated[datetime | None, time_option("From this time on. Default: a week before the end.")] = None,
    until: Annotated[datetime | None, time_option("Before this time. Default: now.")] = None,
    interval: Annotated[CoverageInterval, Option(help="What to count by, in the stream's time zone.")] = "day",
    match: Annotated[MatchRule, Option(help="mention also counts passing mentions.")] = "about",
    limit: Annotated[int, Option(min=0, max=100, help="The most stories of each query.")] = 5,
) -> None:
    """Count what queries find, over time and by outlet. Writes JSON Lines to a pipe and text to a terminal."""
    with target.connect() as client:
        found = client.coverage(queries, since=since, until=until, interval=interval, match=match, limit=limit)
    highest = max(one.document_count for item in found.items for one in item.bins)
    for item in found.items:
        if sys.stdout.isatty():
            print(*map(inert, _lines(item, interval, highest, found.can_compare)), sep="\n    ", end="\n\n")
        else:
            write_json_line(item)
    sys.stdout.flush()
    since, until = (time.astimezone(ZoneInfo(found.timezone)) for time in (found.since, found.until))
    say(f"From {since:%Y-%m-%d %H:%M} to {until:%Y-%m-%d %H:%M} ({found.timezone})")
    if not found.can_compare:
        say("The stream does not reach back over the period before, so the two cannot be compared.")
    if found.progress < 1:
        say(f"warning: only about {found.progress:.0%} of the stream has been indexed so far.")


def _lines(item: CoverageItem, interval: CoverageInterval, highest: int, can_compare: bool) -> Iterator[str]:
    """All queries' bars have one scale, so that they can be compared."""
    yield item.query
    yield f"{'':10}{'Documents':>10}{'Pickups':>9}{'Sources':>9}{'Stories':>9}{'Share':>7}"
    periods = {"Period": item, "Before": item.previous} if can_compare else {"Period": item}
    for name, own in periods.items():
        counts = f"{own.document_count:10,}{own.pickup_count:9,}{own.source_count:9,}{own.topic_count:9,}"
        yield f"{name:10}{counts}{own.share:7.0%}"
    for one in item.bins if item.document_count else ():
        start = f"{one.start:%Y-%m-%d %H:%M}" if interval == "hour" else f"{one.start:%Y-%m-%d}"
        yield f"{start}{one.document_count:10,}  {'#' * round(_LONGEST_BAR * one.document_count / highest)}"
    if outlets := [f"{one.source} {one.document_count:,}" for one in item.sources if one.source]:
        yield f"Outlets: {', '.join(outlets[:_OUTLETS])}"
    for topic in item.topics:
        yield f"{topic.matches:4,}  {topic.headline}"
