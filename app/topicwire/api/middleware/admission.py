"""Turns away the requests that a process has no room or no time left for."""

from asyncio import CancelledError

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from topicwire.api.problems import Problem
from topicwire.service.process.shares import ASKER, Room


class Admit:
    """Limits the bytes of all bodies that are arriving or waiting for an answer. A lone request is always let in."""

    def __init__(self, app: ASGIApp, max_bytes: int) -> None:
        self._app = app
        self._room = Room(max_bytes, "bytes of requests")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        asker, held, is_answered = "", 0, False

        async def receive_counted() -> Message:
            nonlocal asker, held
            message = await receive()
            if size := len(message.get("body", b"")):
                asker = ASKER.get()  # A route reads the body only after it has checked the key.
                self._room.take(asker, size, held)
                held += size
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
            self._room.give_back(asker, held)
