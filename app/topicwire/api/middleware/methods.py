"""HEAD for every route that has GET, and the full list of a path's methods."""

from fastapi import Request
from starlette.routing import Match
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")


class _HeadersSent(Exception):
    """Stops an answer whose body nobody will read."""


class AnswerHead:
    """Handles HEAD as GET, and sends no body. A streamed answer, which may be endless, is stopped after its headers."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "HEAD":
            await self._app(scope, receive, send)
            return

        async def send_headers(message: Message) -> None:
            await send(message if message["type"] == "http.response.start" else {"type": "http.response.body"})
            if message.get("more_body"):
                raise _HeadersSent

        try:
            await self._app({**scope, "method": "GET"}, receive, send_headers)
        except* _HeadersSent:
            pass


def allowed_methods(request: Request) -> str:
    """The `Allow` header. The router names the methods of only one route, though a path may have several."""
    scope = {key: request.scope[key] for key in ("type", "path", "root_path", "headers")}
    allowed = [
        method
        for method in _METHODS
        if any(route.matches(scope | {"method": method})[0] is Match.FULL for route in request.app.routes)
    ]
    return ", ".join(allowed).replace("GET", "GET, HEAD")
