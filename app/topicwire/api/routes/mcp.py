"""The route of the MCP server. As a route, it has the API's keys, limits and guards."""

import asyncio
from importlib import import_module

from fastapi import APIRouter, Request, Response

from topicwire.api.access import ANY_KEY
from topicwire.api.bodies import read_body
from topicwire.api.problems import Problem

router = APIRouter(include_in_schema=False)

_MOST_BYTES = 65_536


@router.post("/mcp", dependencies=[ANY_KEY])
async def serve_mcp(request: Request) -> Response:
    body = await read_body(request, _MOST_BYTES, _too_large)
    # The package is slow to load, so it holds up neither the server's start nor other requests.
    await asyncio.to_thread(import_module, "topicwire.api.mcp.server")
    from topicwire.api.mcp.server import Exchange

    return Exchange(body)


def _too_large(limit: int) -> Problem:
    return Problem(413, "too_large", f"over the limit of {limit:,} bytes a request to the MCP server")
