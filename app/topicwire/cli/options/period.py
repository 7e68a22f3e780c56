"""The options that choose documents by time."""

from datetime import datetime
from typing import Annotated, Any

from typer import Option


def time_option(meaning: str) -> Any:
    return Option(parser=datetime.fromisoformat, metavar="TIME", help=meaning)


Since = Annotated[datetime | None, time_option("Published at or after this time, such as 2026-03-02.")]
Until = Annotated[datetime | None, time_option("Published before this time.")]
