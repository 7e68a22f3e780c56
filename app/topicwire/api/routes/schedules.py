"""Routes for the briefings that are sent at a time of day."""

import calendar
import re
from typing import Annotated

from fastapi import APIRouter, Request, Response
from pydantic import AfterValidator, BeforeValidator, Field, StrictBool, field_validator

from topicwire.api.access import READ, WRITE, caller_of
from topicwire.api.bodies import read_model
from topicwire.api.parameters import DEFAULT_LIMIT, After, Limit, StreamName, service_of
from topicwire.api.responses import JsonResponse
from topicwire.api.schemas import Page, body_of
from topicwire.domain.briefing import BriefingParameters
from topicwire.domain.schedule import WEEKDAYS, Schedule, Weekday
from topicwire.reports.briefing import write_letter
from topicwire.service.schedules import management, sending

router = APIRouter(prefix="/v1/streams/{stream}/schedules", tags=["schedules"])

_SHORT_NAMES = {name.lower(): short for name, short in zip(calendar.day_name, WEEKDAYS, strict=True)}


def _short_name(day: object) -> object:
    return _SHORT_NAMES.get(day.lower(), day.lower()) if isinstance(day, str) else day


def _time_of_day(written: str) -> str:
    """
    >>> _time_of_day("7:30")
    '07:30'
    """
    if not re.fullmatch("([01]?[0-9]|2[0-3]):[0-5][0-9]", written):
        raise ValueError("expected a time of day from 00:00 to 23:59")
    return written.zfill(5)


_At = Annotated[str, AfterValidator(_time_of_day), Field(description="In the stream's zone.", examples=["07:30"])]
_Channel = Annotated[str, Field(min_length=1, max_length=64, description="A name from `/v1/channels`.")]
_Day = Annotated[Weekday, BeforeValidator(_short_name)]


class _Settings(BriefingParameters):
    days: list[_Day] = Field(default=list(WEEKDAYS), min_length=1, max_length=7)
    enabled: StrictBool = Field(default=True, description="While it is false, nothing is sent.")

    @field_validator("watch", mode="before")
    @classmethod
    def _as_list(cls, watch: object) -> object:
        return [watch] if isinstance(watch, str) else watch


class ScheduleRequest(_Settings):
    """A briefing's parameters, and when and where to send it."""

    at: _At
    channel: _Channel


class ScheduleChanges(_Settings):
    """Only the fields named are changed."""

    at: _At = ""
    channel: _Channel = ""


@router.post("", dependencies=[WRITE], status_code=201, response_model=Schedule, openapi_extra=body_of(ScheduleRequest))
async def add_schedule(request: Request, stream: StreamName) -> JsonResponse:
    """Have a briefing sent to a channel at a time of day. Each covers the time since the last."""
    wanted = await read_model(request, ScheduleRequest)
    schedule = await management.create_schedule(
        service_of(request), stream, wanted.model_dump(), caller_of(request).grant
    )
    return JsonResponse(schedule, 201, {"Location": f"/v1/streams/{stream}/schedules/{schedule.id}"})


@router.get("", dependencies=[READ], response_model=Page[Schedule])
async def list_schedules(
    request: Request, stream: StreamName, limit: Limit = DEFAULT_LIMIT, after: After = None
) -> JsonResponse:
    """List schedules, oldest first."""
    return JsonResponse(await management.list_schedules(service_of(request), stream, after, limit))


@router.get("/{id}", dependencies=[READ], response_model=Schedule)
async def get_schedule(request: Request, stream: StreamName, id: str) -> JsonResponse:
    """Read a schedule, with its last sending and its next."""
    return JsonResponse(await management.get_schedule(service_of(request), stream, id))


@router.patch("/{id}", dependencies=[WRITE], response_model=Schedule, openapi_extra=body_of(ScheduleChanges))
async def change_schedule(request: Request, stream: StreamName, id: str) -> JsonResponse:
    """Change the fields named."""
    changes = (await read_model(request, ScheduleChanges)).model_dump(exclude_unset=True)
    return JsonResponse(
        await management.change_schedule(service_of(request), stream, id, changes, caller_of(request).grant)
    )


@router.delete("/{id}", dependencies=[WRITE], status_code=204)
async def delete_schedule(request: Request, stream: StreamName, id: str) -> Response:
    """Delete a schedule."""
    await management.remove_schedule(service_of(request), stream, id)
    return Response(status_code=204)


@router.post("/{id}/send", dependencies=[WRITE], response_model=Schedule)
async def send_schedule(request: Request, stream: StreamName, id: str) -> JsonResponse:
    """Send its briefing now. The next one is still sent at its time, and begins where this one ends."""
    await sending.send_now(service_of(request), stream, id, write_letter, caller_of(request).grant)
    return await get_schedule(request, stream, id)
