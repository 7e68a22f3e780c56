"""Turns away the requests that a process has no room or no time left for."""

from asyncio import CancelledError

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from topicwire.api.problems import Problem
from topicwire.service.errors import Overloaded


class Admit:
    """Limits the bytes of all bodies that are arriving or waiting for an answer. A lone request is always let in."""

    def __init__(self, app: ASGIApp, max_bytes: int) -> None:
        self._app = app
        self._max_bytes = max_bytes
        self._bytes = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        held, is_answered = 0, False

        async def receive_counted() -> Message:
            nonlocal held
            message = await receive()
            size = len(message.get("body", b""))
            if size and self._bytes > held and self._bytes + size > self._max_bytes:
                raise Overloaded("too many bytes of requests are waiting already")
            held, self._bytes = held + size, self._bytes + size
            return message

        async def send_noted(message: Message) -> None:
            nonlocal is_answered
            is_answered = True
            await send(message)

        try:
            await self._app(scope, receive_counted, send_noted)
        except CancelledError:
            # Only uvicorn cancels a request, when shutdown runs out of time. It would answer 500 and log a traceback.
            if not is_answered:
                problem = Problem(503, "stopping", "the server is stopping: send this again")
                await problem.as_response()(scope, receive, send)
        finally:
            self._bytes -= held
