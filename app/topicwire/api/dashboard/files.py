"""Serves the dashboard's files. They hold no data, so they need no key."""

from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.staticfiles import StaticFiles

from topicwire.api.access import OPEN

router = APIRouter(dependencies=[OPEN], include_in_schema=False)

_FILES = StaticFiles(directory=Path(__file__).with_name("static"))
_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    # No string can become markup, whatever a script tries.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    # Checked on each load, so that an upgrade never mixes old modules with new.
    "Cache-Control": "no-cache",
}


@router.get("/")
async def get_dashboard(request: Request) -> Response:
    return await get_dashboard_file(request, "index.html")


@router.get("/dashboard/static/{path:path}")
async def get_dashboard_file(request: Request, path: str) -> Response:
    response = await _FILES.get_response(path, request.scope)
    response.headers.update(_HEADERS)
    return response
