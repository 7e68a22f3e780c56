"""The route that passes a topic's picture on to the dashboard. It is not public."""

from fastapi import APIRouter, Request, Response

from topicwire.api.access import READ
from topicwire.api.parameters import StreamName, queries_of, service_of
from topicwire.api.problems import Problem
from topicwire.service.outbound.http import RequestFailed

router = APIRouter(prefix="/dashboard/streams/{stream}", dependencies=[READ], include_in_schema=False)

_HEADERS = {
    "Cache-Control": "private, max-age=86400",
    "Vary": "Authorization",
    "Content-Security-Policy": "default-src 'none'; sandbox",
    "X-Content-Type-Options": "nosniff",
}


@router.get("/topics/{id}/picture")
async def get_picture(request: Request, stream: StreamName, id: str, url: str) -> Response:
    """`url` must be the topic's own `image`. It is there so that a browser can keep the answer."""
    if url != await queries_of(request).picture_url(stream, id):
        raise Problem(404, "not_found", f"topic {id!r} has no picture at that address")
    try:
        picture = await service_of(request).pictures.at(url)
    except RequestFailed as failure:
        raise Problem(502, "picture_unavailable", f"the picture's publisher: {failure}") from None
    return Response(picture.content, headers=_HEADERS, media_type=picture.media_type)
