"""`topicwire watch`."""

import sys
from typing import TYPE_CHECKING, Annotated

from typer import Option

from topicwire.cli.options.service import Target, calls_service
from topicwire.cli.output.json_lines import write_json_line
from topicwire.cli.output.messages import say
from topicwire.text.inert import inert

if TYPE_CHECKING:
    from topicwire.client import Event


@calls_service
def watch(
    target: Target,
    types: Annotated[
        list[str] | None,
        Option(
            help="Only these, such as topic.created,topic.confirmed.", show_default="all but document.* and storyline.*"
        ),
    ] = None,
    after: Annotated[str | None, Option(help="Begin after the event with this id.", show_default="now")] = None,
    watch: Annotated[str | None, Option(help="Only the alerts of the watch with this id.")] = None,
) -> None:
    """Show a stream's events as they happen, across restarts. Writes JSON Lines to a pipe and text to a terminal."""
    with target.connect() as client, client.subscribe(after=after, types=types or (), watch=watch) as events:
        try:
            say(f"Watching {target.stream!r}. Ctrl-C stops.")
            for event in events:
                _show(event)
        except KeyboardInterrupt:
            say(f"To go on from here: --after {events.cursor}")
            raise


def _show(event: "Event") -> None:
    if sys.stdout.isatty():
        print(inert(f"{event.timestamp.astimezone():%X}  {event.type:18} {_gist(event)}"))
    else:
        write_json_line(event)
    sys.stdout.flush()


def _gist(event: "Event") -> str:
    data = event.data
    words = data.get("headline") or (data.get("document") or {}).get("title") or data.get("label")
    if words:
        sources = f" ({data['source_count']} sources)" if data.get("source_count", 0) > 1 else ""
        if event.type == "watch.matched":
            return f"{data['watch_name'] or data['watch_id']}: {words}  {data['document'].get('url') or ''}".rstrip()
        follows = f", follows up storyline {data['storyline_id']}" if data.get("is_follow_up") else ""
        return f"{data.get('topic_id')}  {words}{sources}{follows}"
    return "  ".join(f"{name}={len(value) if isinstance(value, list) else value}" for name, value in data.items())
