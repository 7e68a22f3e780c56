"""A short way to the routes that are called for every document."""

import re
from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import Request, Response
from fastapi.routing import APIRoute

from topicwire.domain.settings import STREAM_NAME_PATTERN

_STREAM_NAME = re.compile(STREAM_NAME_PATTERN)


class DirectRoute(APIRoute):
    """Calls the access rule and the function itself when a request has nothing that FastAPI must convert or refuse.

    FastAPI's search for the arguments costs a tenth of a post. The function must return a response. Beside the request
    and the stream, all its parameters without a default must take any text.
    """

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        usual = super().get_route_handler()
        required = {field.alias for field in self.dependant.query_params if field.field_info.is_required()}
        (rule,) = (one.dependency for one in self.dependencies if one.dependency)

        async def handle(request: Request) -> Response:
            given = dict(request.query_params)
            if (
                given.keys() != required
                or "" in given.values()
                or not _STREAM_NAME.fullmatch(request.path_params["stream"])
            ):
                return await usual(request)
            await rule(request)
            response: Response = await self.endpoint(request, **request.path_params, **given)
            return response

        return handle
