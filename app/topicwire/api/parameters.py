"""What many routes take."""

import re
from datetime import datetime
from typing import Annotated

from fastapi import Path, Query
from fastapi.requests import HTTPConnection
from pydantic import BeforeValidator

from topicwire.api.problems import Problem
from topicwire.domain.settings import STREAM_NAME_PATTERN
from topicwire.service.reading.queries import Queries
from topicwire.service.service import Service

DEFAULT_LIMIT = 100

_LOST_PLUS = re.compile(r"(:[0-9.]+) ([0-9]{2}:?[0-9]{2})$")

StreamName = Annotated[str, Path(pattern=f"^{STREAM_NAME_PATTERN}$", examples=["news"])]
Limit = Annotated[int, Query(ge=1, le=1000, description="The most items to return.")]
After = Annotated[str | None, Query(max_length=512, description="The `next` of the page before.")]
WatchId = Annotated[str | None, Query(min_length=1, max_length=64, description="The id of the one watch to follow.")]


def _split_at_commas(values: list[str]) -> list[str]:
    return [part.strip() for value in values for part in value.split(",") if part.strip()]


# Takes `a=1,2` as well as `a=1&a=2`.
CommaSeparated = BeforeValidator(_split_at_commas)


def _read_as_meant(value: object) -> object:
    """Left to pydantic, 2026 and 20260302 would pass for moments in 1970. A query turns a zone's `+` into a space."""
    if re.fullmatch(r"[0-9]{4,8}", str(value)):
        raise ValueError("expected a time such as 2026-03-02 or 2026-03-02T08:15:00Z")
    return _LOST_PLUS.sub(r"\1+\2", value) if isinstance(value, str) else value


Moment = Annotated[datetime, BeforeValidator(_read_as_meant)]
Since = Annotated[Moment | None, Query(description="Published, or else received, at or after this time.")]
Until = Annotated[Moment | None, Query(description="Published, or else received, before this time.")]


def offset_of(after: str | None) -> int:
    """The cursor of a list that is paged by counting."""
    if after and not (after.isdecimal() and len(after) < 10):
        raise Problem(422, "invalid_parameter", "expected the `next` of the page before", "after")
    return int(after or 0)


def service_of(request: HTTPConnection) -> Service:
    service: Service = request.app.state.service
    return service


def queries_of(request: HTTPConnection) -> Queries:
    return service_of(request).queries
