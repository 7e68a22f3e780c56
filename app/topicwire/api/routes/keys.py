"""Routes for the keys that open only some streams."""

import re
from datetime import UTC, datetime
from typing import Annotated

from fastapi import APIRouter, Request, Response
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from topicwire.api.access import OPERATOR
from topicwire.api.bodies import read_model
from topicwire.api.parameters import DEFAULT_LIMIT, After, Limit, Moment, queries_of, service_of
from topicwire.api.responses import JsonResponse
from topicwire.api.schemas import Page, body_of
from topicwire.domain.stream_key import STREAMS_PATTERN, KeyAccess, NewStreamKey, StreamKey
from topicwire.service.outbound.channels import check_channel

router = APIRouter(prefix="/v1/keys", tags=["keys"], dependencies=[OPERATOR])


def _names_streams(text: str) -> str:
    if not re.fullmatch(STREAMS_PATTERN, text):
        raise ValueError("expected a stream's name, such as client-a, or the start of one and a star: client-a-*")
    return text


def _in_the_future(moment: datetime) -> datetime:
    try:
        moment = moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    except OverflowError:
        raise ValueError("this time is out of range") from None
    if moment <= datetime.now(UTC):
        raise ValueError("this time has passed")
    return moment


class KeyRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str = Field(min_length=1, max_length=200, description="Who or what it is for.", examples=["Client A"])
    streams: list[Annotated[str, AfterValidator(_names_streams)]] = Field(
        min_length=1, max_length=100, description="Names. A final `*` stands for any ending.", examples=[["client-a-*"]]
    )
    access: KeyAccess = Field(default="read", description="`write` also reads.")
    expires_at: Annotated[Moment, AfterValidator(_in_the_future)] | None = Field(
        default=None, description="Without a zone, it is in UTC. Default: never."
    )
    channels: list[str] | None = Field(
        default=None, max_length=100, description="Those that it may send to. Default: none, or all if it opens `*`."
    )


@router.post("", status_code=201, response_model=NewStreamKey, openapi_extra=body_of(KeyRequest))
async def add_key(request: Request) -> JsonResponse:
    """Make a key that opens only some streams. Only this answer holds the key."""
    service, wanted = service_of(request), await read_model(request, KeyRequest)
    for channel in wanted.channels or ():
        check_channel(service.config.channels, channel)
    key = await service.keyring.create(wanted.name, wanted.streams, wanted.access, wanted.expires_at, wanted.channels)
    return JsonResponse(key, 201, {"Cache-Control": "no-store"})


@router.get("", response_model=Page[StreamKey])
async def list_keys(request: Request, limit: Limit = DEFAULT_LIMIT, after: After = None) -> JsonResponse:
    """List keys, oldest first, expired ones too."""
    return JsonResponse(await queries_of(request).keys(after, limit))


@router.delete("/{id}", status_code=204)
async def delete_key(request: Request, id: str) -> Response:
    """Revoke a key. Within seconds its subscriptions end, and its webhooks, schedules and feeds are paused."""
    await service_of(request).keyring.revoke(id)
    return Response(status_code=204)
