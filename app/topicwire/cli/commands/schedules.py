"""`topicwire schedules`."""

import sys
from typing import Annotated
from zoneinfo import ZoneInfo

from typer import Argument, Option, Typer

from topicwire.cli.options.service import Target, calls_service
from topicwire.cli.output.json_lines import write_json_line
from topicwire.cli.output.messages import say
from topicwire.domain.schedule import WEEKDAYS, Schedule
from topicwire.domain.search import MatchRule
from topicwire.text.inert import inert

schedules = Typer(no_args_is_help=True, help="Have a briefing sent to a channel at a time of day.")

_Id = Annotated[str, Argument(help="As `list` shows it.")]
_AT, _CHANNEL = "Such as 07:30, in the stream's zone.", "A name from `topicwire channels`."
_Days = Annotated[str | None, Option(help="Such as mon,wed,fri.")]
_Title = Annotated[str | None, Option(help="The briefing's heading, and the email's subject.")]


@schedules.command("add")
@calls_service
def add_schedule(
    target: Target,
    at: Annotated[str, Argument(help=_AT)],
    channel: Annotated[str, Option(help=_CHANNEL)],
    days: _Days = None,
    query: Annotated[str | None, Option(help="Only the stories that this query finds.")] = None,
    watch: Annotated[list[str] | None, Option(help="The stories of the watch with this id. Repeat for more.")] = None,
    match: Annotated[MatchRule | None, Option(help="mention adds passing mentions.")] = None,
    title: _Title = None,
    limit: Annotated[int, Option(min=1, max=100, help="The most stories.")] = 10,
) -> None:
    """Add a schedule, by default for every day. Each briefing covers the time since the last."""
    with target.connect() as client:
        schedule = client.schedules.add(
            at,
            channel,
            days=_split(days) or WEEKDAYS,
            q=query,
            watch=watch or (),
            match=match,
            title=title,
            limit=limit,
        )
    _show(schedule)
    say(f"Saved. `topicwire schedules send --stream {target.stream} {schedule.id}` sends one now.")


@schedules.command("list")
@calls_service
def list_schedules(target: Target) -> None:
    """Show each schedule, and when it is next sent. A pipe gets JSON Lines."""
    with target.connect() as client:
        listed = list(client.schedules)
    for schedule in listed:
        _show(schedule)
    if not listed:
        say(f"{target.stream!r} has no schedules. `topicwire schedules add 07:30 --channel NAME` adds one.")


@schedules.command("change")
@calls_service
def change_schedule(
    target: Target,
    id: _Id,
    at: Annotated[str | None, Option(help=_AT)] = None,
    channel: Annotated[str | None, Option(help=_CHANNEL)] = None,
    days: _Days = None,
    title: _Title = None,
    enabled: Annotated[bool | None, Option("--resume/--pause", help="Whether it is sent.", show_default=False)] = None,
) -> None:
    """Change what you name."""
    given = {"at": at, "channel": channel, "days": _split(days), "title": title, "enabled": enabled}
    with target.connect() as client:
        _show(client.schedules.change(id, **{name: value for name, value in given.items() if value is not None}))


@schedules.command("send")
@calls_service
def send_schedule(target: Target, id: _Id) -> None:
    """Send its briefing now."""
    with target.connect() as client:
        say(f"Sent to {client.schedules.send(id).channel}.")


@schedules.command("remove")
@calls_service
def remove_schedule(target: Target, id: _Id) -> None:
    """Delete a schedule."""
    with target.connect() as client:
        client.schedules.delete(id)
    say(f"Removed from {target.stream!r}.")


def _split(days: str | None) -> list[str] | None:
    return None if days is None else [day.strip() for day in days.split(",")]


def _show(schedule: Schedule) -> None:
    if not sys.stdout.isatty():
        write_json_line(schedule)
        return
    days = "every day" if set(schedule.days) == set(WEEKDAYS) else ", ".join(schedule.days)
    when, status = f"{schedule.at} {schedule.timezone}, {days}", schedule.status.replace("_", " ")
    if schedule.next_at:
        status += f"; next on {schedule.next_at.astimezone(ZoneInfo(schedule.timezone)):%a %d %b at %H:%M}"
    print(
        inert(f"{schedule.id}  {schedule.title or schedule.q or 'Briefing'} to {schedule.channel} at {when} ({status})")
    )
    if schedule.last_error:
        print(f"    {inert(schedule.last_error)}")
    sys.stdout.flush()
