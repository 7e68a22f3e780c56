"""`topicwire watches`."""

import sys
from typing import Annotated

from typer import Argument, Option, Typer

from topicwire.cli.options.service import Target, calls_service
from topicwire.cli.output.json_lines import write_json_line
from topicwire.cli.output.messages import say
from topicwire.domain.watch import Watch, WatchUnit
from topicwire.text.inert import inert

watches = Typer(no_args_is_help=True, help="Save queries, and be told of the stories that match.")

_Query = Annotated[str, Argument(help='Words, "a phrase", prefix*, OR, NOT, ( ) and fields such as title:.')]
_MinSources = Annotated[int, Option(min=1, help="A match waits until its story has so many sources.")]
_Every = Annotated[WatchUnit, Option(help="One alert for each topic, or for each document but copies.")]


@watches.command("preview")
@calls_service
def preview_watch(target: Target, query: _Query, min_sources: _MinSources = 1, every: _Every = "topic") -> None:
    """Show what a watch would have matched in the last week. Nothing is saved."""
    with target.connect() as client:
        preview = client.watches.preview(query, min_sources=min_sources, every=every)
    for found in preview.items:
        if sys.stdout.isatty():
            title = f"{found.counted_at:%Y-%m-%d}  {found.title}"
            print(inert(f"{title} ({found.source})" if found.source else title), inert(found.snippet), sep="\n    ")
        else:
            write_json_line(found)
    sys.stdout.flush()
    say(f"Alerts since {preview.since:%Y-%m-%d}: {'' if preview.is_complete else 'at least '}{preview.total:,}.")


@watches.command("add")
@calls_service
def add_watch(
    target: Target,
    query: _Query,
    name: Annotated[str | None, Option(help="Shown in its alerts.", show_default="the query")] = None,
    min_sources: _MinSources = 1,
    every: _Every = "topic",
) -> None:
    """Save a watch. It sees the documents that arrive from now on."""
    with target.connect() as client:
        watch = client.watches.add(query, name=name, min_sources=min_sources, every=every)
    _show(watch)
    say(f"Saved. `topicwire watch --stream {target.stream} --watch {watch.id}` shows its alerts.")


@watches.command("list")
@calls_service
def list_watches(target: Target) -> None:
    """Show each watch. A pipe gets JSON Lines."""
    with target.connect() as client:
        listed = list(client.watches)
    for watch in listed:
        _show(watch)
    if not listed:
        say(f"{target.stream!r} has no watches. `topicwire watches add QUERY` adds one.")


@watches.command("remove")
@calls_service
def remove_watch(target: Target, id: Annotated[str, Argument(help="As `list` shows it.")]) -> None:
    """Delete a watch."""
    with target.connect() as client:
        client.watches.delete(id)
    say(f"Removed from {target.stream!r}.")


def _show(watch: Watch) -> None:
    if not sys.stdout.isatty():
        write_json_line(watch)
        return
    sources = f", from {watch.min_sources} sources on" if watch.min_sources > 1 else ""
    print(inert(f"{watch.id}  {watch.name}: {watch.query} (every {watch.every}{sources})"), flush=True)
