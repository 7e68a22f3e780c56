"""`topicwire watches`."""

import sys
from typing import Annotated

from typer import Argument, Option, Typer

from topicwire.cli.options.service import Target, calls_service
from topicwire.cli.output.json_lines import write_json_line
from topicwire.cli.output.messages import say
from topicwire.domain.search import FoundDocument, MatchRule
from topicwire.domain.watch import Watch, WatchUnit
from topicwire.text.inert import inert

watches = Typer(no_args_is_help=True, help="Save queries, and be told of the stories that match.")

_Query = Annotated[str, Argument(help='Words, "a phrase", prefix*, OR, NOT, NEAR/5 and fields such as title:.')]
_MinSources = Annotated[int, Option(min=1, help="A match waits until its story has so many sources.")]
_Every = Annotated[WatchUnit, Option(help="One alert for each topic, or for each document but copies.")]
_Match = Annotated[MatchRule, Option(help="`about` holds back what only mentions the query's subject.")]
_Id = Annotated[str, Argument(help="As `list` shows it.")]


@watches.command("preview")
@calls_service
def preview_watch(
    target: Target, query: _Query, min_sources: _MinSources = 1, every: _Every = "topic", match: _Match = "about"
) -> None:
    """Show what a watch would have matched in the last week. Nothing is saved."""
    with target.connect() as client:
        preview = client.watches.preview(query, min_sources=min_sources, every=every, match=match)
    _show_found(preview.items)
    say(f"Alerts since {preview.since:%Y-%m-%d}: {'' if preview.is_complete else 'at least '}{preview.total:,}.")
    if preview.held_back:
        say(f"Passing mentions held back: {preview.held_back:,}. `--match mention` announces those too.")


@watches.command("add")
@calls_service
def add_watch(
    target: Target,
    query: _Query,
    name: Annotated[str | None, Option(help="Shown in its alerts.", show_default="the query")] = None,
    min_sources: _MinSources = 1,
    every: _Every = "topic",
    match: _Match = "about",
) -> None:
    """Save a watch. It sees the documents that arrive from now on."""
    with target.connect() as client:
        watch = client.watches.add(query, name=name, min_sources=min_sources, every=every, match=match)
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


@watches.command("held-back")
@calls_service
def list_held_back(
    target: Target, id: _Id, limit: Annotated[int, Option(min=1, max=1000, help="The most to show.")] = 20
) -> None:
    """Show the passing mentions that raised no alert, newest first."""
    with target.connect() as client:
        page = client.watches.held_back(id, limit=limit)
    _show_found(page.items)
    say(f"{len(page.items):,} of {page.total:,} passing mentions")


@watches.command("remove")
@calls_service
def remove_watch(target: Target, id: _Id) -> None:
    """Delete a watch."""
    with target.connect() as client:
        client.watches.delete(id)
    say(f"Removed from {target.stream!r}.")


def _show_found(documents: list[FoundDocument]) -> None:
    for found in documents:
        if sys.stdout.isatty():
            title = f"{found.counted_at:%Y-%m-%d}  {found.title}"
            print(inert(f"{title} ({found.source})" if found.source else title), inert(found.snippet), sep="\n    ")
        else:
            write_json_line(found)
    sys.stdout.flush()


def _show(watch: Watch) -> None:
    if not sys.stdout.isatty():
        write_json_line(watch)
        return
    sources = f", from {watch.min_sources} sources on" if watch.min_sources > 1 else ""
    held = f"; passing mentions held back: {watch.held_back:,}" if watch.held_back else ""
    kind = f"every {watch.every}{sources}{', mentions too' if watch.match == 'mention' else held}"
    print(inert(f"{watch.id}  {watch.name}: {watch.query} ({kind})"), flush=True)
