"""`topicwire search`."""

import sys
from typing import Annotated

from typer import Argument, Option

from topicwire.cli.options.period import Since, Until
from topicwire.cli.options.service import Target, calls_service
from topicwire.cli.output.json_lines import write_json_line
from topicwire.cli.output.messages import say
from topicwire.domain.search import FoundDocument, FoundTopic, MatchRule, SearchOrder
from topicwire.text.inert import inert


@calls_service
def search(
    target: Target,
    query: Annotated[
        list[str], Argument(help='Words, "a phrase", prefix*, OR, NOT, NEAR/5 and fields such as title:.')
    ],
    topics: Annotated[bool, Option("--topics", help="List the topics that hold the documents.")] = False,
    since: Since = None,
    until: Until = None,
    match: Annotated[MatchRule, Option(help="`about` leaves out what only mentions the query's subject.")] = "mention",
    sort: Annotated[SearchOrder, Option(help="What comes first.")] = "relevance",
    limit: Annotated[int, Option(min=1, max=1000, help="The most results. `export --query` gives all.")] = 20,
) -> None:
    """Search a stream's titles and texts. Writes JSON Lines to a pipe and text to a terminal."""
    with target.connect() as client:
        page = (client.search_topics if topics else client.search)(
            " ".join(query), since=since, until=until, match=match, sort=sort, limit=limit
        )
    for item in page.items:
        if sys.stdout.isatty():
            print(*map(inert, _lines(item)), sep="\n    ")
        else:
            write_json_line(item)
    sys.stdout.flush()
    say(f"{len(page.items):,} of {page.total:,} {'topics' if topics else 'documents'}")
    if page.progress < 1:
        say(f"warning: only about {page.progress:.0%} of the stream has been indexed so far.")


def _lines(item: FoundDocument | FoundTopic) -> list[str]:
    if isinstance(item, FoundTopic):
        return [
            f"{item.last_seen:%Y-%m-%d}  {item.headline}",
            f"{item.id}: {item.matches} of {item.document_count} match",
        ]
    title = f"{item.counted_at:%Y-%m-%d}  {item.title}"
    return [f"{title} ({item.source})" if item.source else title, item.snippet, item.url or item.id]
