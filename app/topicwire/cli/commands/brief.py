"""`topicwire brief`."""

import sys
from datetime import datetime
from typing import Annotated, Any

from typer import Argument, Option

from topicwire.cli.options.period import Until, time_option
from topicwire.cli.options.service import Target, calls_service
from topicwire.cli.output.json_lines import write_json_line
from topicwire.domain.briefing import BriefingFormat
from topicwire.domain.search import MatchRule


@calls_service
def brief(
    target: Target,
    query: Annotated[str | None, Argument(help="Only the stories that this query finds.")] = None,
    watch: Annotated[list[str] | None, Option(help="The stories of the watch with this id. Repeat for more.")] = None,
    since: Annotated[datetime | None, time_option("From this time on. Default: a day before the end.")] = None,
    until: Until = None,
    match: Annotated[
        MatchRule | None, Option(help="mention adds passing mentions. Default: about, or the watch's.")
    ] = None,
    title: Annotated[str | None, Option(help="Its heading.")] = None,
    exclude: Annotated[list[str] | None, Option(help="Leave out the topic with this id. Repeat for more.")] = None,
    limit: Annotated[int, Option(min=1, max=100, help="The most stories.")] = 10,
    format: Annotated[BriefingFormat, Option(help="html is fit for an email.")] = "markdown",
) -> None:
    """Write a briefing: the period's main stories, with summaries and links."""
    wanted: dict[str, Any] = {"q": query, "watch": watch, "match": match, "title": title, "exclude": exclude or ()}
    with target.connect() as client:
        if format == "json":
            write_json_line(client.briefing(since=since, until=until, limit=limit, **wanted))
        else:
            text = client.briefing_text(format, since=since, until=until, limit=limit, **wanted)
            sys.stdout.buffer.write(text.encode())
    sys.stdout.flush()
