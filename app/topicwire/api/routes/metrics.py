"""Prometheus metrics: the route that serves them, and the timing of every request."""

import logging
from functools import cache
from time import perf_counter

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, Histogram, generate_latest
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from topicwire.api.access import SCRAPE
from topicwire.api.parameters import service_of
from topicwire.service.process.metrics import REGISTRY, REQUEST_SECONDS

logger = logging.getLogger(__name__)

router = APIRouter(tags=["health"])


@router.get("/metrics", dependencies=[SCRAPE], response_class=PlainTextResponse)
async def get_metrics(request: Request) -> Response:
    """This process's metrics and those of the streams, in Prometheus's text format."""
    await service_of(request).refresh_metrics()
    return Response(generate_latest(REGISTRY), media_type=CONTENT_TYPE_PLAIN_0_0_4)


class TimeRequests:
    """Stops the clock when the answer starts, since live events and exports go on for as long as the client likes."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, is_answered = perf_counter(), False

        async def send_timed(message: Message) -> None:
            nonlocal is_answered
            if message["type"] == "http.response.start":
                is_answered = True
                _record(scope, message["status"], perf_counter() - started)
            await send(message)

        try:
            await self._app(scope, receive, send_timed)
        except Exception:
            if not is_answered:  # The 500 is sent from further out.
                _record(scope, 500, perf_counter() - started)
            raise


def _record(scope: Scope, status: int, seconds: float) -> None:
    """Names the route and never the URL, which may hold a key or a document's id."""
    route = getattr(scope.get("route"), "name", None) or "other"
    _series(route, status).observe(seconds)
    if logger.isEnabledFor(logging.DEBUG):
        logger.debug("Answered a request", extra={"route": route, "status": status, "seconds": round(seconds, 6)})


@cache
def _series(route: str, status: int) -> Histogram:
    return REQUEST_SECONDS.labels(route, status)
