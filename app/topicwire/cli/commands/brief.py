"""`topicwire brief`."""

import sys
from datetime import datetime
from typing import Annotated

from typer import Argument, Option

from topicwire.cli.options.period import Until, time_option
from topicwire.cli.options.service import Target, calls_service
from topicwire.cli.output.json_lines import write_json_line
from topicwire.domain.briefing import BriefingFormat


@calls_service
def brief(
    target: Target,
    query: Annotated[str | None, Argument(help="Only stories in which this search finds something.")] = None,
    watch: Annotated[str | None, Option(help="Only the stories of the watch with this id.")] = None,
    since: Annotated[datetime | None, time_option("From this time on. Default: a day before the end.")] = None,
    until: Until = None,
    limit: Annotated[int, Option(min=1, max=100, help="The most stories.")] = 10,
    format: Annotated[BriefingFormat, Option(help="html is fit for an email.")] = "markdown",
) -> None:
    """Write a briefing: the period's main stories, with summaries and links."""
    with target.connect() as client:
        if format == "json":
            write_json_line(client.briefing(q=query, watch=watch, since=since, until=until, limit=limit))
        else:
            text = client.briefing_text(format, q=query, watch=watch, since=since, until=until, limit=limit)
            sys.stdout.buffer.write(text.encode())
    sys.stdout.flush()
