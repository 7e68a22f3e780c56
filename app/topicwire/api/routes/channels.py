"""The route that names the operator's channels."""

from fastapi import APIRouter, Request

from topicwire.api.access import ANY_KEY, caller_of
from topicwire.api.parameters import service_of
from topicwire.api.responses import JsonResponse
from topicwire.api.schemas import Page
from topicwire.domain.channel import Channel
from topicwire.service.outbound import channels

router = APIRouter(prefix="/v1/channels", tags=["webhooks"])


@router.get("", dependencies=[ANY_KEY], response_model=Page[Channel])
async def list_channels(request: Request) -> JsonResponse:
    """List the channels that this key may send to, in one page. Their URLs are never shown."""
    listed = channels.list_channels(service_of(request).config.channels, caller_of(request).grant)
    return JsonResponse({"items": listed, "next": None})
