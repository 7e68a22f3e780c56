"""`topicwire feeds`."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from topicwire.cli.options.service import Target, calls_service
from topicwire.cli.output.json_lines import write_json_line
from topicwire.cli.output.messages import BAD_USAGE, Rejections, fail, say
from topicwire.domain.feed import DEFAULT_INTERVAL_SECONDS, LONGEST_INTERVAL_SECONDS, Feed, Subscription
from topicwire.sources.errors import BrokenInput
from topicwire.text.inert import inert

if TYPE_CHECKING:
    from topicwire.client import Client

feeds = Typer(no_args_is_help=True, help="Subscribe a stream to feeds, and see how they fare.")

_Interval = Annotated[
    int | None,
    Option(min=1, max=LONGEST_INTERVAL_SECONDS, help="Between polls.", show_default=str(DEFAULT_INTERVAL_SECONDS)),
]


@feeds.command("add")
@calls_service
def add_feeds(
    target: Target,
    urls: Annotated[list[str], Argument(help="Of RSS, Atom or JSON Feed, or of a page that names one.")],
    interval_seconds: _Interval = None,
    folder: Annotated[str | None, Option(help="For `folder:` in queries, such as News/World. '' for none.")] = None,
) -> None:
    """Subscribe to feeds. One that is known is polled again now, and moves to the folder that you give."""
    _add(target, [Subscription(url, folder) for url in urls], interval_seconds)


@feeds.command("import")
@calls_service
def import_feeds(
    target: Target,
    file: Annotated[str, Argument(help="OPML, as feed readers export it. - is standard input.")],
    interval_seconds: _Interval = None,
) -> None:
    """Subscribe to every feed in an OPML file, in its folder. Running it again is safe."""
    from topicwire.sources.feeds.opml import parse_opml
    from topicwire.sources.feeds.parsing import MAX_FEED_BYTES

    try:
        with Path("/dev/stdin" if file == "-" else file).open("rb") as stream:
            listed = parse_opml(stream.read(MAX_FEED_BYTES + 1))
    except OSError as error:
        fail(f"{file}: {error.strerror}", BAD_USAGE)
    except BrokenInput as error:
        fail(f"{file}: {error}")
    if not listed:
        fail(f"{file}: it lists no feeds: no <outline> has an xmlUrl")
    _add(target, listed, interval_seconds)


@feeds.command("export")
@calls_service
def export_feeds(target: Target) -> None:
    """Write the feeds in their folders as OPML, which feed readers import."""
    with target.connect() as client:
        sys.stdout.buffer.write(client.feeds.opml().encode())


@feeds.command("list")
@calls_service
def list_feeds(target: Target) -> None:
    """Show each feed with its last success and its last error. A pipe gets JSON Lines."""
    with target.connect() as client:
        listed = list(client.feeds)
    for feed in listed:
        _show(feed)
    if not listed:
        say(f"{target.stream!r} has no feeds. `topicwire feeds add URL` adds one.")


@feeds.command("remove")
@calls_service
def remove_feeds(
    target: Target, names: Annotated[list[str], Argument(metavar="FEEDS...", help="Ids or URLs, as `list` shows them.")]
) -> None:
    """Stop polling feeds. Their documents stay."""
    with target.connect() as client:
        ids = _ids_of(client, names)
        for id in ids:
            client.feeds.delete(id)
    say(f"Removed from {target.stream!r}. Feeds: {len(ids):,}.")


def _add(target: Target, wanted: list[Subscription], interval_seconds: int | None) -> None:
    from topicwire.client import ServiceError

    rejections = Rejections()
    with target.connect() as client:
        for place, (url, folder, title) in enumerate(wanted, 1):
            try:
                _show(client.feeds.add(url, interval_seconds=interval_seconds, folder=folder, title=title))
            except ServiceError as error:
                if error.field != "url":
                    raise
                rejections.report(f"feed {place}: {error}")  # By its place, since a URL may hold a password.
    if added := len(wanted) - rejections.count:
        say(f"Subscribed {target.stream!r}. Feeds: {added:,}. `topicwire feeds list` shows how they fare.")
    rejections.fail_if_any()


def _ids_of(client: "Client", names: Iterable[str]) -> set[str]:
    ids = {name: feed.id for feed in client.feeds for name in (feed.id, feed.url, feed.url.removesuffix("/"))}
    for place, name in enumerate(names, 1):
        if name not in ids:
            fail(
                f"feed {place}: {client.stream!r} has no such feed. `topicwire feeds list` shows their ids.", BAD_USAGE
            )
    return {ids[name] for name in names}


def _show(feed: Feed) -> None:
    if not sys.stdout.isatty():
        write_json_line(feed)
        return
    success = f"{feed.last_success_at.astimezone():%Y-%m-%d %H:%M}" if feed.last_success_at else "not read yet"
    items = "" if feed.item_count is None else f"{feed.item_count:,} items"
    folder = f"  in {feed.folder}" if feed.folder else ""
    print(inert(f"{feed.id}  {feed.status:7}  {success:16}  {items:>10}  {feed.url}{folder}"))
    if feed.last_error_at:
        print(inert(f"{'':16}  error    {feed.last_error_at.astimezone():%Y-%m-%d %H:%M}  {feed.last_error}"))
