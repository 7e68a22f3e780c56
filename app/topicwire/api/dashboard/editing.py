"""What the dashboard must know before it offers a change. These routes are not public, and may change with it."""

from typing import Annotated, get_args

from fastapi import APIRouter, Query, Request

from topicwire.api.access import ANY_KEY, READ
from topicwire.api.parameters import CommaSeparated, StreamName, service_of
from topicwire.api.responses import JsonResponse
from topicwire.domain.event import EventFilter, EventType
from topicwire.domain.settings import FIXED_ONCE_THERE_IS_DATA, StreamSettings
from topicwire.service.writing import corrections

router = APIRouter(prefix="/dashboard", include_in_schema=False)

_SETTINGS = StreamSettings.model_json_schema()["properties"]
_CHOICES = {
    "fixed": FIXED_ONCE_THERE_IS_DATA,
    "event_types": get_args(EventType),
    "usual_event_types": sorted(EventFilter.of(()).types),
}


@router.get("/choices", dependencies=[ANY_KEY])
async def get_choices(request: Request) -> JsonResponse:
    config = service_of(request).config
    encoder = _SETTINGS["encoder"] | {"default": config.encoder, "enum": config.encoder_names}
    return JsonResponse(_CHOICES | {"settings": _SETTINGS | {"encoder": encoder}})


@router.get("/streams/{stream}/mergeable", dependencies=[READ])
async def list_mergeable(
    request: Request, stream: StreamName, ids: Annotated[list[str], CommaSeparated, Query()]
) -> JsonResponse:
    """Those of these topics that are not too old to merge."""
    with service_of(request).replica(stream) as replica:
        return JsonResponse({"items": await corrections.mergeable_topics(replica, ids)})


@router.get("/streams/{stream}/topics/{id}/movable", dependencies=[READ])
async def list_movable(request: Request, stream: StreamName, id: str) -> JsonResponse:
    """The documents that are not too old to split off, with copies under their original."""
    with service_of(request).replica(stream) as replica:
        groups = await corrections.movable_documents(replica, id)
    return JsonResponse({"items": [{"original": original, "ids": ids} for original, ids in groups.items()]})
