"""Names the query parameters that a route does not know. Refusing them would break programs that send them today."""

from typing import Any
from urllib.parse import quote

from fastapi import Depends, Request, params
from fastapi.dependencies.utils import get_flat_params
from fastapi.routing import APIRoute
from starlette.datastructures import MutableHeaders, QueryParams
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from topicwire.api.problems import Problem
from topicwire.api.responses import Json, JsonResponse
from topicwire.domain.event import EventPage
from topicwire.domain.page import Page

HEADER = "Ignored-Parameters"

# Proxies refuse an answer with long headers.
_MOST_NAMES = 20
_LONGEST_NAME = 64


class NameIgnoredParameters:
    """Adds the header to any kind of answer."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_header(message: Message) -> None:
            if message["type"] == "http.response.start" and (names := _ignored(scope)):
                MutableHeaders(scope=message)[HEADER] = ", ".join(quote(name)[:_LONGEST_NAME] for name in names)
            await send(message)

        await self._app(scope, receive, send_with_header if scope.get("query_string") else send)


def page_response(request: Request, page: Page[Any] | EventPage) -> JsonResponse:
    """A list names them in its body too, because there an ignored filter looks like a result."""
    body: Json = {"items": page.items, "next": page.next}
    if names := _ignored(request.scope):
        body["ignored_parameters"] = names
    return JsonResponse(body)


async def _refuse_unknown(request: Request) -> None:
    for name in _ignored(request.scope):
        raise Problem(422, "invalid_parameter", "this route has no such parameter", name[:_LONGEST_NAME])


# For routes that release 0.1.0 did not have.
KNOWN_PARAMETERS_ONLY = Depends(_refuse_unknown)


def _ignored(scope: Scope) -> list[str]:
    route = scope.get("route")
    if not isinstance(route, APIRoute):
        return []
    known = {field.alias for field in get_flat_params(route.dependant) if isinstance(field.field_info, params.Query)}
    return [name for name in QueryParams(scope["query_string"]) if name not in known][:_MOST_NAMES]
